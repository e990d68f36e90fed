from dataclasses import replace

from playwright.sync_api import expect

from ncdcore import Trial, Validation
from ncdcore.methods.selflabel import engine
from ncdcore.review.questions import Ask
from tests.browser.steps import asked, button, go, tile_ids, told
from tests.browser.test_review import pass_over_until, rerun

ADAPTER = {"method": "selflabel", "options": {"network": "adapter", "epochs": 2}}


def validated(monkeypatch, validation):
    real = engine.fit
    monkeypatch.setattr(engine, "fit", lambda *given: replace(real(*given), validation=validation))


def test_a_half_marked_page_outlasts_a_training_and_retrain_stays_quick(app, project, monkeypatch):
    validated(monkeypatch, Validation(Trial(20, 0.6, 0.85), None, lost=False))
    for category in project.categories():
        if not category.named:
            project.name(category.id, f"kind {category.id}")
    pass_over_until(project, Ask.DOUBTFUL)
    go(app, "Review")
    asked(app, "doubtful")
    shown = tile_ids(app)
    app.locator(".tile").first.click()

    project.retrain(**ADAPTER)
    rerun(app)
    expect(button(app, "Undo")).to_have_attribute("title", "Retrained (run 2)")
    asked(app, "doubtful")
    assert tile_ids(app) == shown
    app.keyboard.press("Enter")
    told(app, "marked 1 wrong")

    go(app, "Train")
    expect(app.get_by_test_id("stMetricValue").first).to_have_text("60% → 85%")
    app.get_by_role("button", name="Retrain").click()
    app.get_by_text("auto, with the network of run 2").wait_for()


def test_a_training_that_lost_is_reported_after_a_reload(app, project, monkeypatch):
    validated(monkeypatch, Validation(Trial(20, 0.9, 0.85), Trial(31, 0.7, 0.4), lost=True))
    project.retrain(**ADAPTER)
    app.goto("/review")
    app.get_by_role("link", name="Training did not help").click()
    app.get_by_text("Training did not help, so run 1 stays in use.", exact=True).wait_for()
    expect(app.get_by_test_id("stMetricValue")).to_have_text(["90% → 85%", "70% → 40%"])
    expect(app.get_by_text("Training will take about")).to_be_visible()
    expect(button(app, "Use this run")).to_have_count(0)
