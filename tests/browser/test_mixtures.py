from playwright.sync_api import expect

from benchmarks.harness import settled


def drag(page, name, right, down):
    settled(page)
    box = page.get_by_role("button", name=name).locator("circle").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=3)
    page.mouse.up()


def test_fit_by_dragging_then_hand_over(visit):
    page = visit("mixtures?part=fit")
    sentence = page.locator(".gmm-sentence")
    drag(page, "The peak of bell 1", 85, -20)
    expect(sentence).to_contain_text("Better", timeout=30_000)
    drag(page, "Weight 1", 90, 0)
    expect(sentence).to_contain_text("Worse", timeout=30_000)
    page.wait_for_url("**guess=*")
    score = page.locator(".gmm-side .gmm-title").first
    yours = score.inner_text()

    page.get_by_role("button", name="Hand over to EM").click()
    expect(sentence).to_contain_text("M-step", timeout=30_000)
    page.keyboard.press("Home")
    expect(score).to_have_text(yours)
    page.get_by_role("link", name="Next lesson").click()
    expect(page.locator("h1")).to_have_text("EM in one dimension", timeout=30_000)
