import re

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from gmm_app import datasets
from gmm_app.figures.scene import Scene
from gmm_app.lessons.responsibilities import heatmap
from gmm_app.player import Label, Raster
from gmm_app.runs import Run
from gmm_core import em_steps, make_start


def raster(panel, frame=-1):
    return next(m for m in panel.marks if isinstance(m, Raster)).pixels.values[frame]


def table_of(show, frame=-1):
    return raster(show.panels[1], frame)[..., 3] / 255


def test_it_opens_converged_on_a_point_shared_about_70_to_30(open_page):
    show = open_page("responsibilities").show
    first, second = map(int, re.findall(r"(\d+)%", show.frames[show.opens_at].sentence))
    assert 65 <= first <= 75 and first + second == pytest.approx(100, abs=1)
    assert table_of(show).shape == (150, 3)
    assert table_of(show).sum(axis=1) == pytest.approx(1, abs=0.01)


def test_the_table_and_soft_counts_are_the_textbooks(open_page):
    show = open_page("responsibilities?data=seven&sort=data&point=3").show
    assert table_of(show, 1)[2] == pytest.approx([0.057, 0.943, 0], abs=0.003)
    texts = [m.text.values[1] for m in show.panels[1].marks if isinstance(m, Label)]
    assert {"0.057", "0.943", "2.06", "2.01", "2.93"} <= set(texts)  # 7 × the new weights
    assert "0.943" in show.cards[0].html.values[1]
    assert "Point 3 came from component 2 with probability 94%" in show.frames[1].sentence


def test_sorting(open_page):
    page = open_page("responsibilities")
    assert (np.diff(table_of(page.show).argmax(axis=1)) >= 0).all()
    largest = table_of(page.set("sort", "certainty").show).max(axis=1)
    assert (np.diff(largest) >= 0).all() and largest[0] < 0.7


@pytest.mark.parametrize("sort", heatmap.SORTS)
def test_a_row_of_the_heatmap_leads_back_to_its_point(sort):
    data = datasets.load("overlapping", 6000)
    run = Run(list(em_steps(data.X, make_start(data.X, 3, "points"), max_iter=3)))
    table = heatmap.Table(Scene(data), run, sort, picked=5999)
    for frame in (1, 5):
        rows = [table.row_at(frame, y + 0.5) for y in range(table.n)]
        assert 5999 in rows and len(set(rows)) == heatmap.MOST_ROWS
        expected = run.colourings.values[frame].responsibilities(data.X[rows])
        assert table.r.values[frame] == pytest.approx(expected)
    assert "250 of the 6,000" in table.notes()[0]


def test_the_uncertainty_map_is_bayes_rule_at_each_pixels_centre(open_page):
    panel = open_page("responsibilities?view=map&data=faithful&start=kmeans").show.panels[1]
    X = datasets.load("faithful").X
    mixture = list(em_steps(X, make_start(X, 2), tol=1e-6))[-2].mixture
    doubt, image = raster(panel), panel.marks[0]
    x, y = (np.linspace(*side, 2 * len(doubt) + 1)[1::2] for side in (image.x, image.y))
    places = np.stack(np.meshgrid(x, y), axis=-1)
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    joint = np.array([w * multivariate_normal(m, c).pdf(places) for w, m, c in parts])
    assert np.abs(doubt / 510 - joint.min(axis=0) / joint.sum(axis=0)).max() < 0.005


def test_the_histogram_holds_every_point_and_moves_right_from_a_random_start(open_page):
    show = open_page("responsibilities?start=responsibilities").show
    histogram = show.side[0]
    assert histogram.marks[0].y.values[-1].sum() / 2 == pytest.approx(1)
    first, last = (int(histogram.title.values[i].split(": ")[1].split("%")[0]) for i in (1, -1))
    assert first == 100 and last < 30


def test_in_one_dimension_the_map_is_curves_that_add_up_to_one(open_page):
    _, *curves, _ = open_page("responsibilities?view=map&data=twenty").show.panels[1].marks
    assert sum(curve.y.values[-1] for curve in curves) == pytest.approx(1, abs=1e-6)
