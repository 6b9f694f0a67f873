import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gmm_core import fit
from gmm_core.estimator import GaussianMixture


@parametrize_with_checks([GaussianMixture()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_fit_under_another_name(faithful):
    model, best = (
        GaussianMixture(3, "tied", random_state=4).fit(faithful),
        fit(faithful, 3, "tied", 4),
    )
    assert model.mixture_ == best.mixture
    assert_allclose([model.bic(faithful), model.aic(faithful)], [best.bic, best.aic])
    assert_allclose(model.score(faithful) * len(faithful), best.log_likelihood)


def test_auto_chooses_by_bic(faithful):
    model = GaussianMixture("auto", "auto").fit(faithful)
    assert (model.n_components_, model.covariance_type_) == (3, "tied")


def test_pipeline_in_a_grid_search():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=150)
    X = (rng.normal(size=(150, 2)) + 9 * np.eye(3, 2)[truth]) * [1, 1000]
    pipeline = make_pipeline(StandardScaler(), GaussianMixture())
    search = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 2, 3]}, cv=3).fit(X)
    assert adjusted_rand_score(truth, search.predict(X)) == 1


@pytest.mark.parametrize("settings", [{"n_components": "three"}, {"covariance_type": "round"}])
def test_bad_settings_are_named(faithful, settings):
    with pytest.raises(ValueError, match=next(iter(settings.values()))):
        GaussianMixture(**settings).fit(faithful)
