import numpy as np
import pytest

from ncdcore import CuratorError
from ncdcore.curation.category_decisions import Name
from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.image_decisions import Confirm
from ncdcore.curation.proposals import Refit
from ncdcore.curation.tally import DOUBTFUL_BELOW
from ncdcore.review import about_images, evidence, growing
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Answer, Ask, Response
from ncdcore.store.runs import Proposal, write_refit

THREE = np.repeat([1, 2, 3], [40, 60, 20])


def test_the_largest_unnamed_cluster_comes_first_and_naming_confirms_nothing(desk):
    review = desk(THREE, THREE, named=[1])
    question = review.ask()
    assert (question.kind, question.category) == (Ask.IDENTIFY, 2)
    likeness = review.vectors @ review.vectors[THREE == 2].mean(0)
    assert likeness[question.beside].max() < likeness[question.shown].min()

    review.answer(question, Answer(Response.NAME, "heron"))

    assert review.state.names[2] == "heron"
    assert not review.state.verified.any()
    assert review.ask().category == 3


def test_a_name_that_exists_merges(desk):
    review = desk(THREE, THREE, named=[1])
    review.answer(review.ask(), Answer(Response.NAME, "Class 1"))
    assert len(review.state.members(1)) == 100


@pytest.mark.parametrize(("response", "returns"), [(Response.SKIP, True), (Response.UNSURE, False)])
def test_a_skipped_question_comes_back_and_an_unsure_one_does_not(response, returns, desk):
    review, asked = desk(THREE, THREE, named=[1, 3]), []
    review.answer(review.ask(), Answer(response))
    while (question := review.ask()) and len(asked) < 100:
        asked.append((question.kind, question.category))
        review.answer(question, Answer(Response.UNSURE))
    assert ((Ask.IDENTIFY, 2) in asked) == returns
    assert question is None


def test_a_mixed_cluster_is_offered_for_a_split(desk):
    review = desk(THREE, np.minimum(THREE, 2), named=[1])
    review.answer(review.ask(), Answer(Response.MIXED))
    question = review.ask()
    assert question.kind is Ask.SPLIT
    review.answer(question, Answer(Response.YES))
    assert np.array_equal(review.state.category, THREE)


@pytest.mark.usefixtures("hunt_last")
def test_two_halves_of_one_thing_are_compared(desk):
    truth = np.repeat([1, 1, 2], 50)
    review = desk(truth, np.repeat([1, 2, 3], 50), named=[1, 2, 3])
    question = review.ask()
    assert (question.kind, {question.category, question.other}) == (Ask.SAME, {1, 2})
    review.answer(question, Answer(Response.YES))
    assert len(np.unique(review.state.category)) == 2


@pytest.mark.usefixtures("hunt_last")
def test_a_category_is_compared_by_its_confirmed_images(desk):
    review = desk(np.repeat([1, 1, 2], 50), np.repeat([1, 2, 3], 50), named=[1, 2, 3])
    review.apply(Confirm("", np.arange(4), np.ones(4, int)))
    question = review.ask()
    assert question.kind is Ask.SAME
    assert {0, 1, 2, 3} in (set(question.shown), set(question.beside))


@pytest.mark.usefixtures("hunt_last")
def test_a_page_of_doubtful_images_confirms_just_those_shown(desk):
    doubtful = np.isin(np.arange(120), np.arange(about_images.PAGE) * 7)
    review = desk(THREE, THREE, named=[1, 2, 3], confidence=np.where(doubtful, 0.3, 0.99))
    page = review.ask()
    assert (page.kind, sorted(page.shown)) == (Ask.DOUBTFUL, np.flatnonzero(doubtful).tolist())

    moved, rejected = page.shown[:2]
    review.answer(page, Answer(Response.YES, wrong=[(moved, "egret"), (rejected, None)]))

    assert set(np.flatnonzero(review.state.verified)) == set(page.shown) - {rejected}
    assert review.view.label(review.state.category[moved]) == "egret"
    assert review.state.category[rejected] == UNSORTED


def test_an_image_that_was_not_shown_cannot_be_judged(desk):
    review = desk(THREE, THREE, named=[])
    with pytest.raises(CuratorError, match="was shown"):
        review.answer(review.ask(), Answer(Response.NAME, "a", wrong=[(119, None)]))


def test_a_misplaced_group_moves_in_one_answer_and_only_those_shown_are_confirmed(desk):
    truth = np.repeat([1, 2, 2], [100, 30, 60])
    review = desk(truth, np.repeat([1, 2], [130, 60]), named=[1, 2])
    question = review.ask()
    assert (question.kind, question.category, question.other) == (Ask.GROUP, 1, 2)
    review.answer(question, Answer(Response.YES))
    assert np.array_equal(review.state.category, truth)
    assert set(np.flatnonzero(review.state.verified)) == set(question.shown)


def test_growing_finds_where_the_category_ends_in_few_pages(desk):
    truth = np.repeat([1, 2], [600, 210])
    review = desk(truth, np.repeat([1, 2], [800, 10]), named=[1, 2], confidence=0.6)
    review.apply(Confirm("", np.array([809]), np.array([2])))
    (first,) = growing.candidates(review.evidence, Memory(review.state))
    question, pages, shown = first.ask(), [], {809}
    while question:
        wrong = [(image, None) for image in question.shown if truth[image] != 2]
        review.answer(question, Answer(Response.NO if wrong else Response.YES))
        pages.append(question.search[0])
        shown |= set(question.shown)
        question = growing.next_page(review.evidence)

    assert pages == [0, 1, 3, 7, 15, 31, 23, 27, 25, 24]
    assert np.array_equal(review.state.category, truth)
    assert set(np.flatnonzero(review.state.verified)) <= shown


def test_a_refit_spreads_an_answer_and_is_undone_with_it(project):
    before = project.images()
    cluster = [row.id for row in project.images("new-01")]
    project.move(cluster[::2], "clogs")
    assert project.review.needs_refit()

    project.review.refit()

    followed = {row.id for row in project.images("clogs")} & set(cluster[1::2])
    assert len(followed) > len(cluster[1::2]) / 2
    assert not project.review.needs_refit()
    project.undo()
    assert project.images() == before


def test_a_refit_that_ends_during_a_spot_check_changes_nothing(project):
    project.move([row.id for row in project.images("new-01")][::2], "clogs")
    project.review.begin_spot_check(24, seed=0)
    before = project.images()
    project.review.refit()
    assert project.images() == before


def test_accepting_pages_does_not_multiply_the_doubtful_images(project):
    def doubtful():
        return sum(category.doubtful for category in project.categories())

    view = project.view()
    least_sure = np.argsort(view.confidence)[:8]
    confidence = view.confidence.clip(min=DOUBTFUL_BELOW)
    confidence[least_sure] = 0.3
    files = write_refit(project.folder, Proposal(view.category, confidence))
    project._ledger.record(lambda _: Refit("", refit=files, joined=True))
    before, pages = doubtful(), 0
    while pages < 2:
        question = project.review.next_question()
        if question.kind is Ask.IDENTIFY:
            answer = Answer(Response.NAME, f"kind {question.category}")
        else:
            answer = Answer(Response.YES if question.kind is Ask.DOUBTFUL else Response.UNSURE)
        pages += question.kind is Ask.DOUBTFUL
        project.review.answer(question, answer)
    project.review.refit()
    assert doubtful() <= before == len(least_sure)


def test_what_was_just_merged_is_not_offered_for_a_split(desk):
    def asked(review):
        kinds = []
        while question := review.ask():
            kinds += [question.kind] * (question.category == 1)
            review.answer(question, Answer(Response.UNSURE))
        return set(kinds) & {Ask.SPLIT, Ask.GROUP, Ask.NOVEL}

    assert asked(desk(THREE, np.where(THREE == 2, 1, THREE), named=[1, 3]))
    merged = desk(THREE, THREE, named=[1, 3])
    merged.answer(merged.ask(), Answer(Response.NAME, "class 1"))
    merged.apply(Confirm("", np.arange(3), np.ones(3, int)))
    assert not asked(merged)


@pytest.mark.usefixtures("hunt_last")
def test_categories_that_are_named_alike_are_compared_at_once(desk):
    review = desk(THREE, THREE, named=[1, 2, 3], confidence=0.7)
    review.vectors[THREE == 3] += review.vectors[0]
    assert review.ask().kind is not Ask.SAME
    for category, name in ((1, "desk_lamp"), (3, "Lamps")):
        review.apply(Name("", category=category, name=name))
    question = review.ask()
    assert (question.kind, {question.category, question.other}) == (Ask.SAME, {1, 3})


def test_a_young_category_is_grown_however_sure_the_model_is(desk):
    truth = np.repeat([1, 2], [200, 30])
    review = desk(truth, np.repeat([1, 2], [229, 1]), named=[1, 2], confidence=0.99)
    review.apply(Confirm("", np.array([229]), np.array([2])))
    (candidate,) = growing.candidates(review.evidence, Memory(review.state))
    (page,) = about_images.doubtful(review.evidence, Memory(review.state))
    assert set(truth[candidate.ask().shown]) == {2}
    assert candidate.worth > page.worth


def test_alike_images_are_neighbours_on_a_page(desk):
    truth = np.tile([1, 2, 3], 5)
    review = desk(truth, np.ones(15, int), named=[1], confidence=0.3)
    (page,) = about_images.doubtful(review.evidence, Memory(review.state))
    assert np.count_nonzero(np.diff(truth[page.ask().shown])) == 2


@pytest.fixture
def sampling(monkeypatch):
    monkeypatch.setattr(evidence, "STUDIED", 100)
    monkeypatch.setattr(evidence, "STUDIED_AT_LEAST", 20)


def test_a_group_that_is_found_in_a_sample_moves_whole(desk, sampling):
    truth = np.repeat([1, 2, 2], [1000, 300, 600])
    review = desk(truth, np.repeat([1, 2], [1300, 600]), named=[1, 2])
    assert len(review.evidence.studied(review.state.members(1))) < 100
    question = review.ask()
    assert (question.kind, len(question.affected)) == (Ask.GROUP, 300)
    review.answer(question, Answer(Response.YES))
    assert np.array_equal(review.state.category, truth)
