import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from skimage.measure import points_in_poly
from sklearn.metrics import adjusted_rand_score

from gmm_app import datasets
from gmm_app.figures import geometry
from gmm_app.figures.agreement import adjusted_rand_index
from gmm_app.figures.numbers import fixed, from_log, number
from gmm_app.figures.scene import Scene

TILTED = datasets.MIXTURES["tilted"]


def test_an_ellipse_holds_the_mass_that_its_caption_says():
    X, labels = TILTED.sample(60_000)
    for k, outline in enumerate(geometry.ellipses(TILTED)):
        share = points_in_poly(X[labels == k], np.transpose(outline)).mean()
        assert share == pytest.approx(geometry.MASS, abs=0.006)


def test_each_bell_has_its_weight_as_area_and_scipys_height():
    mixture = TILTED.marginal(0)
    for k, (x, y) in enumerate(geometry.bells(mixture)):
        bell = stats.norm(mixture.means[k, 0], mixture.covariances[k, 0, 0] ** 0.5)
        assert y == pytest.approx(mixture.weights[k] * bell.pdf(x), rel=1e-4)
        assert integrate.trapezoid(y, x) == pytest.approx(mixture.weights[k], rel=0.01)


def test_regions_hold_the_points_with_their_label():
    mixture = datasets.MIXTURES["separate"]
    X, grid = np.random.default_rng(0).uniform(-6, 6, (2000, 2)), geometry.Grid((-7, 7), (-7, 7))
    for k, outline in enumerate(grid.regions(mixture.log_joint(grid.points))):
        inside = points_in_poly(X, np.transpose(outline))
        assert (inside == (mixture.labels(X) == k)).mean() > 0.995


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40))
def test_agreement_is_scikit_learns_adjusted_rand_index(pairs):
    truth, labels = np.array(pairs).T
    painted = np.append(truth, -1), np.append(labels, 0)
    assert adjusted_rand_index(*painted) == pytest.approx(adjusted_rand_score(truth, labels))


def test_numbers_read_as_in_a_textbook():
    shown = (
        number(-2.70123),
        number(1e9 + 0.254, unit=1),
        number(3e-9),
        fixed(-0.001),
        fixed(-1130.264),
    )
    assert shown == ("−2.70", "1000000000.25", "3.00×10⁻⁹", "0.00", "−1,130.26")
    assert (from_log(-1000 * np.log(10)), from_log(np.log(9.999e-5))) == (
        "1.00×10⁻¹⁰⁰⁰",
        "1.00×10⁻⁴",
    )


@pytest.mark.parametrize("name", datasets.NAMES)
def test_every_point_is_on_the_axes_and_the_histogram_has_area_one(name):
    scene = Scene(datasets.load(name).only([0]))
    assert len(scene.notes()) == 1
    assert scene.heights() @ np.diff(scene.edges) == pytest.approx(1)


def test_the_real_data_sets_are_the_published_ones():
    assert datasets.load("faithful").X.sum(axis=0) == pytest.approx([948.677, 19284])
    assert np.bincount(datasets.load("penguins").truth).tolist() == [151, 68, 123]
    assert datasets.load("iris").X.sum(axis=0) == pytest.approx([876.5, 458.6, 563.7, 179.9])
