import numpy as np
import pytest

from gmm_app import datasets
from gmm_app.player import Marker


def visible(panel):
    return sum(mark.opacity.values[-1] > 0 for mark in panel.marks if isinstance(mark, Marker))


@pytest.mark.parametrize("prior", ["dirichlet", "dirichlet_process"])
def test_the_spare_components_fade_while_plain_em_keeps_them(open_page, prior):
    show = open_page(f"bayesian?prior={prior}").show
    plain, bayesian = show.panels
    assert "8 of 8" in plain.title.values[-1]
    assert "8 of 8" in bayesian.title.values[0]
    assert "3 of 8" in bayesian.title.values[-1]
    assert visible(bayesian) == 3
    assert any("switched off" in frame.sentence for frame in show.frames)
    assert show.side[1].title.values[-1].startswith("ELBO")


def test_a_strong_prior_keeps_them_all(open_page):
    assert visible(open_page("bayesian").set("alpha", 100).show.panels[1]) == 8


def test_the_moons_need_more_components_than_groups(open_page):
    assert 2 < visible(open_page("bayesian?data=moons").show.panels[1]) < 8


def test_it_works_in_one_dimension_with_few_points(open_page):
    assert "of 7" in open_page("bayesian?data=seven").show.panels[1].title.values[-1]


def test_a_gross_outlier_is_set_aside_and_changes_nothing(open_page):
    X = datasets.load("overlapping").X
    upload = datasets.Data("upload", "outlier", np.r_[X, [[1e6, -1e6]]], ("a", "b"), 3)
    elbo = open_page("bayesian").show.side[1].title.values[-1]
    page = open_page("bayesian?data=upload", upload)
    assert "One point lies far" in page.warnings[0]
    assert page.show.side[1].title.values[-1] == elbo
