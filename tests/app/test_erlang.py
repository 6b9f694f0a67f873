import numpy as np
import pytest
from scipy.integrate import quad

from gmm_app.datasets import Data
from gmm_app.lessons.erlang import figures
from gmm_app.lessons.erlang.samples import WAITS, skewed

DATA = skewed("waits", 1000, 0)


def test_the_leak_is_the_gaussian_mixtures_mass_below_zero(open_page):
    [fit] = figures.gaussian_fits(DATA, (3,))
    mass = quad(lambda x: np.exp(fit.mixture.log_density([x])[0]), -200, 0, points=[-5])[0]
    assert figures.leak(fit.mixture) == pytest.approx(mass)
    assert f"{mass:.1%}" in open_page("erlang").show.panels[0].caption.values[-1]


def test_the_search_ends_near_the_true_mixture_and_wins_on_bic(open_page):
    assert figures.search(DATA, 3)[-1].mixture.means == pytest.approx(WAITS.means, rel=0.2)
    assert "prefers the Erlang" in open_page("erlang").show.frames[-1].sentence


def test_bic_finds_three_erlangs_and_needs_more_gaussians(open_page):
    gaussian, erlang = (
        panel.title.values[-1] for panel in open_page("erlang?view=choice").show.panels
    )
    assert "K = 3" in erlang
    assert int(gaussian.split("K = ")[1][0]) > 3


def test_no_bar_of_the_histogram_reaches_below_zero():
    scene = figures.PositiveScene(DATA, np.array([[-3.3]]))
    assert scene.edges[:-1][scene.heights() > 0].min() >= 0


def test_values_that_are_not_positive_get_a_clear_message(open_page):
    upload = Data("upload", "zeros", np.array([[3.0], [0], [-2], [5]]), ("wait",), 1)
    [error] = open_page("erlang?values=table&data=upload", upload).errors
    assert "2 values of wait are 0 or less" in error


def test_both_models_are_scored_without_a_gross_outlier(open_page):
    def titles(X):
        page = open_page("erlang?values=table&data=upload", Data("upload", len(X), X, ("wait",), 3))
        return [panel.title.values[-1] for panel in page.show.panels], page.warnings

    clean, dirty = titles(DATA.X), titles(np.r_[DATA.X, [[99999]]])
    assert dirty[0] == clean[0]
    assert "One point lies far" in dirty[1][0] and not clean[1]
