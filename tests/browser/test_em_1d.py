from urllib.parse import parse_qs, urlsplit

import pytest


def test_a_click_on_the_surface_starts_em_there(visit):
    page = visit("em_1d?view=surface")
    plot = page.locator(".gmm-panels .gmm-area").nth(1).bounding_box()
    page.mouse.click(plot["x"] + 0.8 * plot["width"], plot["y"] + 0.8 * plot["height"])
    page.wait_for_url("**from=*step=*")  # and it plays
    [origin] = parse_qs(urlsplit(page.url).query)["from"]
    assert [float(mean) for mean in origin.split(",")] == pytest.approx([4.6, -3.5], abs=0.3)
