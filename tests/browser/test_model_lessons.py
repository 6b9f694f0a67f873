"""Clicks in the lessons on responsibilities, choosing K and anomalies."""

from playwright.sync_api import expect


def click(page, panel, across, down):
    box = page.locator(".gmm-panels .gmm-area").nth(panel).bounding_box()
    page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])


def test_a_row_of_the_heatmap_picks_its_point(visit):
    page = visit("responsibilities?data=seven&sort=data&point=3&step=1")
    click(page, 1, 0.5, 0.62)
    expect(page.locator(".gmm-cards")).to_contain_text("point 5, at 2.0", timeout=30_000)
    expect(page.get_by_test_id("em-player")).to_have_attribute("data-step", "1")


def test_a_point_on_a_curve_opens_its_fit(visit):
    page = visit("choosing_k?largest=5")
    diagonal = page.locator(".gmm-panel").first.locator(".scatterlayer .trace").nth(2)
    box = diagonal.locator(".point").nth(3).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(page.locator(".gmm-title").nth(2)).to_have_text("Diagonal, K = 4", timeout=30_000)
    page.wait_for_url("**type=diag**")


def test_a_click_probes_and_the_brush_plants(visit):
    page = visit("anomalies?planted=0")
    click(page, 0, 0.55, 0.72)
    expect(page.locator(".gmm-sentence")).to_contain_text("passes", timeout=30_000)
    page.locator("[data-action=paint]").click()
    click(page, 0, 0.1, 0.1)
    expect(page.locator(".gmm-side")).to_contain_text("1 / 1 = 100%", timeout=30_000)
