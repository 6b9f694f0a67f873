"""Every page's first picture and a changed setting, against a bare page with one Plotly chart.

python -m benchmarks.pages [PAGE ...]

A first picture is timed in a new browser profile, from the request to the plot being drawn.
"""

import sys
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.harness import chromium, print_table, serving, serving_baseline
from gmm_app.course import PAGES

REPEATS = 5
LARGE = "points=100000"
BARE = ".js-plotly-plot .point"
DRAWN = ".gmm-player[data-drawing]"

# Page loads and redraws, on the page's own clock.
STOPWATCH = """
window.drawings = [];
const frame = () => new Promise(requestAnimationFrame);
addEventListener("keydown", (event) => (window.changed = event.timeStamp), true);
addEventListener("click", (event) => (window.changed = event.timeStamp), true);
let drawn = null;
new MutationObserver(async (changes) => {
  const found = document.querySelector("%s");
  const now = found && (found.dataset.drawing ?? found.closest(".js-plotly-plot")._fullLayout.meta);
  if (!found || now === drawn) return;
  drawn = now;
  await frame();
  drawings.push(performance.now() - (window.changed ?? 0));
}).observe(document, { subtree: true, childList: true, attributes: true });
"""


def change_a_setting(page: Page, turn: int) -> bool:
    """To a value that the server has not seen: a seed if there is one, or else a first option."""
    more = page.get_by_role("button", name="More", exact=False)
    if more.count():
        more.first.click()
        page.get_by_test_id("stPopoverBody").wait_for()
        page.wait_for_timeout(400)
    if (seed := page.get_by_role("spinbutton", name="Seed")).count():
        seed.first.fill(str(turn + 1))
        seed.first.press("Enter")
    elif (sliders := page.get_by_test_id("stSlider").get_by_role("slider")).count():
        sliders.first.press("ArrowRight")
    elif (menus := page.get_by_test_id("stSelectbox")).count():
        page.keyboard.press("Escape")
        menus.first.get_by_role("combobox").click()
        others = page.get_by_role("option", selected=False)
        others.nth(turn % others.count()).click()
    else:
        return False
    return True


def visit(browser: Browser, url: str, selector: str, turn: int) -> list[float]:
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.set_default_timeout(120_000)
        page.add_init_script(STOPWATCH % selector)
        page.goto(url, wait_until="commit")
        page.wait_for_function("window.drawings?.length")
        page.wait_for_timeout(800)
        if change_a_setting(page, turn):
            page.wait_for_function("drawings.length > 1")
        return list(page.evaluate("drawings"))


def typical(visits: list[list[float]], which: int) -> float | None:
    times = [each[which] for each in visits if len(each) > which]
    return median(times) if times else None


def seconds(ms: float | None) -> str:
    return "–" if ms is None else f"{ms / 1000:.2f} s"


def rows(pages: list[str]) -> Iterator[list[str]]:
    with serving() as app, serving_baseline("bare") as baseline, chromium() as browser:
        visit(browser, baseline.url, BARE, 0)
        visit(browser, app.url, DRAWN, 0)
        bare = [visit(browser, baseline.url, BARE, turn) for turn in range(2 * REPEATS)]
        unit = typical(bare, 0) or 0
        yield ["bare page", "–", seconds(unit), "1.0×", seconds(typical(bare, 1)), "–", "–"]
        for page in pages:
            url = app.url + LINKS.get(page, page)
            cold, *warm = (visit(browser, url, DRAWN, turn) for turn in range(1 + REPEATS))
            first = typical(warm, 0) or 0
            row = [
                seconds(cold[0]),
                seconds(first),
                f"{first / unit:.1f}×",
                seconds(typical(warm, 1)),
            ]
            large = [visit(browser, f"{url}?{LARGE}", DRAWN, 0)] if page in SIZED else []
            yield [f"`{page}`", *row, seconds(typical(large, 0)), seconds(typical(large, 1))]


LINKS = {"home": ""}
SIZED = ("em_1d", "em_2d", "responsibilities", "covariance", "choosing_k", "anomalies")

if __name__ == "__main__":
    head = ["Page", "Server's first visitor", "First picture", "Against bare", "Changed setting"]
    print_table([*head, "100,000 points: first", "changed"], rows(sys.argv[1:] or list(PAGES)))
