import numpy as np
import pytest
from playwright.sync_api import expect

from ncdcore.curation.decisions import Kind
from ncdcore.review.questions import Answer, Ask, Response
from tests.browser.steps import button, go, tile_ids, told


def asked(page, kind):
    expect(page.locator(".review:not(.waiting)")).to_have_attribute("data-kind", kind)


def labels(project, images):
    return {row.label for row in project.images() if row.id in images}


def pass_over_until(project, kind):
    while (question := project.review.next_question()).kind is not kind:
        project.review.answer(question, Answer(Response.UNSURE))
    return question


@pytest.fixture
def named(project):
    for category in project.categories():
        if not category.named:
            project.name(category.id, f"kind {category.id}")
    return project


def test_splitting_naming_and_merging_a_cluster(app, project):
    go(app, "Review")
    asked(app, "identify")
    app.keyboard.press("-")
    asked(app, "split")
    app.keyboard.type("yboots\n")  # The name is typed before its question has arrived.
    told(app, "“boots”")
    assert [
        e.kind for e in project._ledger.history().entries if e.joined and e.kind is not Kind.REFIT
    ] == [
        Kind.SPLIT,
        Kind.NAME,
    ]

    app.keyboard.press("1")
    told(app, "Merged")


def test_enter_picks_no_category_until_one_is_typed_or_stepped_to(app, project):
    go(app, "Review")
    asked(app, "identify")
    app.keyboard.press("Enter")
    expect(app.get_by_role("option").first).to_be_visible()
    first = app.get_by_role("option").first.locator("span").last.inner_text()

    app.keyboard.press("Enter")
    expect(app.get_by_role("option", selected=True)).to_have_count(0)
    app.keyboard.press("ArrowDown")
    expect(app.get_by_role("option", selected=True)).to_contain_text(first)
    assert not [entry for entry in project._ledger.history().entries if entry.kind is Kind.MERGE]

    app.keyboard.press("Enter")
    told(app, "Merged")


def test_are_these_the_same(app, named):
    question = pass_over_until(named, Ask.SAME)
    go(app, "Review")
    asked(app, "same")
    app.keyboard.press("y")
    told(app, "Merged")
    resolve = named.view().state.resolve
    assert resolve(question.category) == resolve(question.other)


def test_a_doubtful_page_by_mouse_by_pointing_and_by_key(app, named):
    page = pass_over_until(named, Ask.DOUBTFUL)
    go(app, "Review")
    asked(app, "doubtful")
    shown, figures = tile_ids(app), app.locator("figure")

    figures.nth(1).locator(".chip").first.click()
    figures.nth(2).locator(".tile").click()
    figures.nth(3).hover()
    app.keyboard.type("hat\n")
    for key in ("ArrowRight", "d", "Enter"):
        app.keyboard.press(key)

    told(app, f"Accepted {len(shown) - 4} images, marked 4 wrong")
    state = named.view().state
    assert np.flatnonzero(state.discarded).tolist() == [shown[0]]
    assert state.category[shown[1]] == page.choices[1][1]
    assert (shown[2], page.choices[2][0]) in state.rejections
    assert labels(named, [shown[3]]) == {"hat"}
    assert state.verified[shown[4:]].all()


def test_enter_answers_while_a_link_holds_the_focus_from_the_mouse(app, named):
    pass_over_until(named, Ask.DOUBTFUL)
    go(app, "Review")
    asked(app, "doubtful")
    app.get_by_role("link", name="Review").hover()
    app.mouse.down()
    app.mouse.move(5, 500)
    app.mouse.up()
    expect(app.get_by_role("link", name="Review")).to_be_focused()
    app.keyboard.press("Enter")
    told(app, "Accepted")


def test_moving_a_group(app, named):
    named.merge([category.id for category in named.categories()[:2]], into="t-shirt")
    group = pass_over_until(named, Ask.GROUP)
    go(app, "Review")
    asked(app, "group")
    app.keyboard.type("mstrays\n")
    told(app, "like them")
    assert labels(named, group.shown) == {"strays"}
    assert not named.view().state.verified[list(set(group.affected) - set(group.shown))].any()


def test_growing_a_category(app, named):
    named.move([named.images("coat")[-1].id], "jacket")
    page = pass_over_until(named, Ask.GROW)
    go(app, "Review")
    asked(app, "grow")
    app.keyboard.press("y")
    told(app, "Confirmed")
    assert (named.view().state.category[page.shown] == page.category).all()
    asked(app, "grow")
    assert set(tile_ids(app)).isdisjoint(page.shown)


def test_a_spot_check_ends_in_an_interval(app, named):
    go(app, "Review")
    button(app, "Spot check").click()
    app.get_by_text("96", exact=True).click()
    button(app, "Begin").click()
    asked(app, "check")
    app.keyboard.type("\n" * 4)
    expect(app.get_by_text("by a spot check of 96 images")).to_be_visible()


def test_fifty_fast_answers_all_land_once_and_in_order(app, project):
    go(app, "Review")
    asked(app, "identify")
    keys = "." * 23 + "/" + "." * 24 + "/."
    app.keyboard.type(keys)
    expect(app.locator(".review:not(.waiting)")).to_have_attribute("data-number", "51")
    responses = [entry.details["response"] for entry in project._ledger.history().entries[1:]]
    assert responses == [{".": "skip", "/": "unsure"}[key] for key in keys]
