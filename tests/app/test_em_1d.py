import re

import numpy as np
import pytest

from gmm_app import datasets
from gmm_app.datasets import UPLOAD, Data
from gmm_app.lessons.em_1d import books, ledger
from gmm_app.player import Dots, Line

VIEWS = ("steps", "gap", "bound", "surface")


def numbers(html):
    text = re.sub(r"<[^>]*>", " ", html).replace("−", "-").replace(",", "")
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


def parts(show):
    """(bound, gap, ℓ) as printed, from the first E-step on."""
    return np.array([numbers(html) for html in show.side[1].html.values[1:]])


def marks(panel, kind, colour):
    return [mark for mark in panel.marks if isinstance(mark, kind) and mark.colour == colour]


def test_the_default_view_steps_through_the_books_example(open_page):
    show = open_page("em_1d?data=seven&step=2").show
    assert len(show.panels) == 1
    assert numbers(show.side[1].html.values[2])[:3] == [0.29, -2.70, 0.144]
    book = show.cards[-1].html
    assert "Deisenroth" in book
    assert {0.057, 0.0571, -2.7, -2.7012, 1.53, 1.5266, -28.3, -28.3255} <= set(numbers(book))


def test_ours_round_to_the_printed_numbers_except_where_the_note_says():
    [card] = books.cards(datasets.load("seven"))
    rows = re.findall(r"</th><td>(.*?)</td><td>(.*?)</td>", card.html)
    for (key, printed), (_, ours) in zip(books.SEVEN.items(), rows, strict=True):
        for text, value in zip(printed, numbers(ours), strict=True):
            error = abs(float(text.replace("−", "-")) - value)
            last_digit = 10.0 ** -len(text.partition(".")[2])
            assert error <= last_digit * (1 if key == "r_zero" else 0.5)


def test_the_twenty_points_go_on_past_the_printed_estimates(open_page):
    book = open_page("em_1d?data=twenty&k=4").show.cards[-1].html
    assert "Hastie" in book
    *values, printed, ours = numbers(book)
    assert {0.546, 0.5546, 1.06, 1.0832, 4.62, 4.6559, 0.77, 0.8114, 0.87, 0.8188} <= set(values)
    assert printed < ours == -38.9134


def test_other_data_has_no_book(open_page):
    assert len(open_page("em_1d").show.cards) == 2


def test_the_gap_on_the_seven_points(open_page):
    show = open_page("em_1d?data=seven&view=gap").show
    assert parts(show)[:2].tolist() == [[-28.326, 0, -28.326], [-14.845, 0.435, -14.410]]
    assert "0.435" in show.frames[2].sentence
    assert "0.435" in show.frames[3].sentence


@pytest.mark.parametrize("view", VIEWS[1:])
@pytest.mark.parametrize("settings", ["", "&data=faithful&covariance=tied"])
def test_e_closes_the_gap_and_the_bound_never_falls(open_page, view, settings):
    bound, gap, likelihood = parts(open_page(f"em_1d?view={view}{settings}").show).T
    assert bound + gap == pytest.approx(likelihood, abs=2e-3)
    assert not gap[::2].any()
    assert gap[1] > 0
    assert np.diff(bound).min() > -1e-3


def test_the_drawn_bound_touches_the_curve_and_stays_under_it(open_page):
    show = open_page("em_1d?view=bound").show
    panel = show.panels[1]
    [curve], [arch] = marks(panel, Line, "@ink"), marks(panel, Line, ledger.BOUND)
    dot = marks(panel, Dots, "@ink")[-1]
    pixel = float(np.ptp(curve.y)) / 400
    for frame in range(1, len(show.frames)):
        x, y = arch.x.values[frame][1:-1], arch.y.values[frame][1:-1]
        at, height = dot.x.values[frame], dot.y.values[frame]
        assert (y <= np.interp(x, curve.x, curve.y) + pixel).all()
        assert np.interp(at, curve.x, curve.y) == pytest.approx(height, abs=0.01)
        if show.frames[frame].phase == "E":
            assert np.interp(at, x, y) == pytest.approx(height, abs=pixel)
        else:
            assert at == pytest.approx(x[y.argmax()], abs=float(x[1] - x[0]))


def test_the_m_step_jumps_from_the_ellipse_to_its_centre(open_page):
    panel = open_page("em_1d?view=surface").show.panels[1]
    [ellipse], dot = marks(panel, Line, ledger.BOUND), marks(panel, Dots, "@ink")[-1]
    outline = np.c_[ellipse.x.values[1], ellipse.y.values[1]]
    centre, radii = outline[:-1].mean(axis=0), np.ptp(outline, axis=0) / 2
    before, after = (np.r_[dot.x.values[frame], dot.y.values[frame]] for frame in (1, 2))
    assert np.hypot(*(before - centre) / radii) == pytest.approx(1)
    assert after == pytest.approx(centre)


def test_another_corner_climbs_a_lower_hill_with_the_means_swapped(open_page):
    usual, corner = (open_page(f"em_1d?view=surface{more}").show for more in ("", "&from=5,-4"))
    assert parts(corner)[-1, 2] < parts(usual)[-1, 2] - 5
    for show, order in ((usual, 1), (corner, -1)):
        dot = marks(show.panels[1], Dots, "@ink")[-1]
        ends = np.r_[dot.x.values[-1], dot.y.values[-1]][::order]
        assert ends == pytest.approx([0, 3.3], abs=0.5)


def test_the_page_says_what_is_held_and_what_is_sampled(open_page):
    show = open_page("em_1d?view=bound&points=3000&mean=3").show
    assert show.panels[0].title == "Free to move: μ₃"
    assert "held where ordinary EM ends" in show.panels[0].caption
    assert "2,000 of the 3,000" in show.notes[-1]
    collapsing = open_page("em_1d?view=bound&data=seven&k=6").show
    assert "held at the start" in collapsing.panels[0].caption


def test_a_surface_needs_two_means(open_page):
    [error] = open_page("em_1d?view=surface&k=1").errors
    assert "K of 2 or more" in error


BLOBS = np.random.default_rng(0).normal([[-2], [2]], 1, (2, 40)).ravel()
AWKWARD = {
    "two rows": ([1.0, 2], 2),
    "constant": ([3.0] * 9, 1),
    "repeats": ([0.0] * 40 + [1, 2, 3] * 5, 2),
    "offset": (BLOBS + 1e9, 2),
    "tiny": (BLOBS * 1e-9, 2),
    "outlier": ([*BLOBS, 1e7], 2),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_uploads_draw_in_every_view(open_page, name):
    x, k = AWKWARD[name]
    page = open_page("em_1d?data=upload", Data(UPLOAD, name, np.c_[x], ("<b>x",), k))
    for view in VIEWS[1 : 2 + k]:
        show = page.set("view", view).show
        assert np.isfinite(show.panels[1].layout["yaxis"]["range"]).all()
        assert "nan" not in " ".join(frame.sentence for frame in show.frames)
