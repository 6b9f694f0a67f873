"""Record the README's animation from the real app.

python -m benchmarks.record_demo
"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.harness import PLAYER, chromium, serving, settled

TARGET = Path(__file__).parents[1] / "docs/demo.gif"
SLOW_STEPS = 6  # shown one by one; after these, every second iteration


def picture(page: Page) -> Image.Image:
    sentence = page.locator(f"{PLAYER} .gmm-sentence").bounding_box()
    assert sentence
    clip = {"x": 0, "y": 0, "width": 1280, "height": sentence["y"] + sentence["height"] + 6}
    return Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")


def main() -> None:
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.goto(server.url + "em_2d")
        settled(page)
        last = int(page.get_by_label("Step", exact=True).get_attribute("max") or 0)
        frames = [picture(page)]
        for step in range(1, last + 1):
            page.keyboard.press("ArrowRight")
            if step <= SLOW_STEPS or step % 4 == 0 or step == last:
                frames.append(picture(page))
    durations = [3000] + [1100] * (SLOW_STEPS + 1) + [300] * (len(frames) - SLOW_STEPS - 2)
    # The end comes first, for readers whose browser shows only one frame.
    first, *others = [frames[-1], *frames[:-1]]
    first.save(TARGET, save_all=True, append_images=others, duration=durations, loop=0)


if __name__ == "__main__":
    main()
