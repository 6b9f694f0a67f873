"""The 2-D lesson, and what it shares with all the lessons that step."""

import re

import numpy as np
import pytest

from gmm_app.datasets import UPLOAD, Data
from gmm_app.player import Dots, Marker


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def marks(panel, kind):
    return [mark for mark in panel.marks if isinstance(mark, kind)]


def means(panel, frame):
    return [(m.x.values[frame], m.y.values[frame]) for m in marks(panel, Marker)]


def test_it_opens_where_kmeans_fails_and_the_mixture_succeeds(open_page):
    kmeans, mixture = open_page("em_2d").show.panels
    assert means(kmeans, 0) == means(mixture, 0)
    assert float(kmeans.title.values[-1].split()[-1]) < 0.7
    assert float(mixture.title.values[-1].split()[-1]) > 0.9


def test_old_faithful_ends_at_the_known_likelihood(open_page):
    show = open_page("em_2d?data=faithful").show
    assert "converged" in show.frames[-1].sentence
    assert "−1,130.26" in show.frames[-1].sentence
    assert "standardised" in show.panels[0].title


def test_the_cards_hold_the_textbooks_numbers(open_page):
    e, m = open_page("em_1d?data=seven&point=3").show.cards[:2]
    assert re.search(r"point 3, at −1\.00.* 0\.057 .* 0\.943 .* 0\.000 ", words(e.html.values[1]))
    assert all(
        f"= {x} " in words(m.html.values[2]) + " " for x in ("0.294", "−2.70", "0.144", "1.53")
    )
    assert (e.active.values[:3], m.active.values[:3]) == (
        [False, True, False],
        [False, False, True],
    )


def test_both_sides_hold_their_colours_on_m_and_their_means_on_e(open_page):
    show = open_page("em_2d").show
    for panel in show.panels:
        (dots,) = marks(panel, Dots)
        colours = (dots.shares or dots.labels).values
        for i, frame in enumerate(show.frames[1:], 1):
            if frame.phase == "M":
                assert colours[i] is colours[i - 1]
            else:
                assert means(panel, i) == means(panel, i - 1)


def test_a_long_run_on_large_data_is_thinned_for_drawing_and_says_so(open_page):
    show = open_page("em_2d?points=6000&k=6").show
    assert len(marks(show.panels[1], Dots)[0].x) == 5000
    assert len(show.frames) < 170 < show.frames[-1].step
    assert "5,000 of the 6,000" in show.notes[1] and "all were computed" in show.notes[2]


def test_a_collapse_is_named_where_it_happens(open_page):
    show = open_page("em_1d?data=seven&k=4&start=quantiles").show
    first = next(frame for frame in show.frames if frame.warning)
    assert first.phase == "M" and "collapsed" in first.sentence


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e9)])
def test_the_picture_does_not_depend_on_the_units(open_page, faithful, scale, offset):
    def shares(X):
        upload = Data(UPLOAD, X.tobytes(), X, ("a", "b"), 2)
        panel = open_page("em_2d?data=upload", upload).show.panels[1]
        return marks(panel, Dots)[0].shares.values[-1].astype(int)

    assert np.abs(shares(faithful * scale + offset) - shares(faithful.copy())).max() <= 1


def test_on_the_cigars_em_escapes_one_of_k_means_results_but_not_another(open_page):
    def agreement(seed):
        show = open_page(f"em_2d?data=cigars&start=kmeans&start_seed={seed}").show
        return float(show.panels[1].title.values[-1].split()[-1])

    assert agreement(0) > 0.95 and agreement(2) < 0.7
