import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

from gmm_core import kmeans_steps


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_half_steps_lower_the_inertia_and_end_where_scikit_learn_does(seed, k):
    X = np.random.default_rng(seed).normal(size=(120, 2))
    steps = list(kmeans_steps(X, X[:k]))
    assert [step.phase for step in steps[:4]] == ["start", "assign", "update", "assign"]
    assert (np.diff([step.inertia for step in steps]) <= 1e-9).all()
    oracle = KMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    assert steps[-1].stop == "converged"
    assert_allclose(steps[-1].centres, oracle.cluster_centers_, atol=1e-10)
    assert_allclose(steps[-1].inertia, oracle.inertia_)


def test_a_centre_with_no_points_stays_put():
    *_, last = kmeans_steps([0, 1, 2], [0, 100])
    assert last.centres.tolist() == [[1], [100]]
