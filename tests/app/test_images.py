from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from gmm_app.images.picture import BUNDLED, bundled
from gmm_app.lessons.images import figures
from gmm_app.lessons.images.source import Source


def shown(panel, frame):
    """The colours that a picture panel has in a frame."""
    raster = panel.marks[0]
    pixels, palette = (
        getattr(v, "values", [v] * 999)[frame] for v in (raster.pixels, raster.palette)
    )
    return pixels if pixels.ndim == 3 else palette[pixels]


def upload(page, pixels):
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    page.app.get_by_key("picture-file").set_value(("mine.png", file.getvalue(), "image/png"))
    return page.run()


def test_it_opens_on_the_picture_and_ends_with_k_colours(open_page):
    show = open_page("images?k=4").show
    assert_array_equal(shown(show.panels[0], 0), shown(show.side[0], 0))
    assert len(np.unique(shown(show.panels[0], -1).reshape(-1, 4), axis=0)) == 4
    assert "Rachel Michetti" in show.notes[0]


def test_the_e_step_moves_the_borders_and_the_m_step_the_colours(open_page):
    raster = open_page("images").show.panels[0].marks[0]
    pixels, colours = raster.pixels.values, raster.palette.values
    assert pixels[1] is pixels[2] and not np.array_equal(pixels[2], pixels[3])
    assert colours[2] is colours[3] and not np.array_equal(colours[1], colours[2])


def test_the_masks_add_up_to_white(open_page):
    masks = open_page("images?picture=tissue&k=3&view=masks").show.panels
    assert_allclose(sum(shown(mask, -1)[..., 0].astype(int) for mask in masks), 255, atol=3)


@pytest.mark.parametrize("name", BUNDLED)
def test_every_picture_has_a_hint_and_a_small_show(name):
    job = figures.Job(Source.of(name, bundled(name)), "lab", 5, "full", 0)
    assert 2 <= figures.hint(job.source, "lab", "full").k <= 7
    assert len(figures.show(job, "segments", "mean").payload) < 1.5e6


@pytest.mark.parametrize("view", figures.VIEWS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (40, 30)])
def test_an_upload_of_few_colours_is_private_and_says_so(open_page, view, shape):
    pixels = np.zeros((*shape, 4), np.uint8) + np.uint8([200, 30, 30, 255])
    pixels[:, 10:], pixels[20:] = (0, 0, 255, 255), 0
    page = upload(open_page(f"images?view={view}"), pixels)
    assert page.visit.private
    assert any(note.startswith("Only") for note in page.show.notes)


def test_a_refused_upload_leaves_the_earlier_one(open_page):
    page = upload(open_page("images"), np.full((9, 9), 80, np.uint8))
    upload(page, np.zeros((9, 9, 4), np.uint8))
    assert "transparent" in page.warnings[0]
    assert (shown(page.show.side[0], 0) == 80).all()
