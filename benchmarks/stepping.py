"""Key press to paint on the whole 2-D lesson, against a button with a rerun and st.plotly_chart.

python -m benchmarks.stepping
"""

from collections.abc import Callable, Iterator
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.harness import PLAYER, chromium, print_table, serving, serving_baseline, settled

STEPS = 14
WARM_UP = 2

# From the input event to the start of the frame after the one that shows the step.
STOPWATCH = """(drawn) => {
  const isDrawn = new Function(`return ${drawn}`);
  const frame = () => new Promise(requestAnimationFrame);
  window.lap = new Promise((resolve) => {
    const listening = new AbortController();
    const time = async (event) => {
      listening.abort();
      do await frame(); while (!isDrawn());
      await frame();
      resolve(performance.now() - event.timeStamp);
    };
    const options = { capture: true, signal: listening.signal };
    for (const type of ["keydown", "click"]) addEventListener(type, time, options);
  });
}"""
OURS = f"document.querySelector('{PLAYER}').dataset.step == STEP"
THEIRS = (
    "[...document.querySelectorAll('.js-plotly-plot')]"
    ".filter((plot) => plot._fullLayout?.meta === STEP).length === 3"
)


def median_ms(page: Page, press: Callable[[], None], drawn: str) -> float:
    laps = []
    for step in range(1, STEPS + 1):
        page.wait_for_timeout(800)
        page.evaluate(STOPWATCH, drawn.replace("STEP", str(step)))
        press()
        laps.append(page.evaluate("window.lap"))
    return median(laps[WARM_UP:])


def ours(browser: Browser, url: str, n: int) -> float:
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.goto(f"{url}em_2d?points={n}")
        settled(page)
        return median_ms(page, lambda: page.keyboard.press("ArrowRight"), OURS)


def theirs(browser: Browser, url: str, n: int, points_as: str) -> float:
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.goto(f"{url}?points={n}&points_as={points_as}")
        page.wait_for_function(THEIRS.replace("STEP", "0"))
        return median_ms(page, page.get_by_role("button", name="Next").click, THEIRS)


def rows() -> Iterator[list[str]]:
    with serving() as app, serving_baseline("rerun") as baseline, chromium() as browser:
        for n in (1000, 5000):
            player = ours(browser, app.url, n)
            reruns = [theirs(browser, baseline.url, n, kind) for kind in ("svg", "webgl")]
            times = [f"{ms:.0f} ms" for ms in (player, *reruns)]
            yield [f"{n:,}", *times, f"{min(reruns) / player:.1f}×"]


if __name__ == "__main__":
    print_table(["Points", "Player", "Rerun, SVG", "Rerun, WebGL", "Against the faster"], rows())
