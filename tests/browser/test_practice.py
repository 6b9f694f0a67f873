from playwright.sync_api import expect

from gmm_app.lessons.practice import by_hand, predict


def test_typed_answers_are_checked_and_survive_a_change_of_language(visit):
    page = visit("practice?task=m_step")
    answer = by_hand.exercise(1).answer("m_step", ("old_mean",))
    boxes = page.locator("[data-testid=stForm] input")
    for box, value in zip(boxes.all(), answer.T.flat, strict=True):
        box.fill(f"{value:.2f}")
    boxes.last.press("Enter")
    expect(page.get_by_text("Variance about the old mean.")).to_be_visible(timeout=30_000)
    expect(page.locator(".gmm-card")).to_contain_text("Worked solution", timeout=30_000)
    page.get_by_text("中文").click()
    expect(page.get_by_text("方差用了旧的均值。")).to_be_visible(timeout=30_000)


def test_a_click_on_a_picture_chooses_it(visit):
    page = visit("practice?task=predict")
    right = [option.name for option in predict.puzzle(1).options].index(predict.RIGHT)
    page.locator(".gmm-box").nth(1 + right).click()
    expect(page.locator(".gmm-phase")).to_have_text("Right", timeout=30_000)
