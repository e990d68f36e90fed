import numpy as np
import pytest

from ncdcore import DISCARDED, UNSORTED, Answer, Ask, CuratorError, Response
from ncdcore.curation.image_decisions import Add, Confirm, Discard
from ncdcore.numerics.rows import Vectors
from ncdcore.review import hunting, standing, unfamiliar
from ncdcore.review.memory import Memory

NEEDLES = np.repeat([1, 2, 3, 4, 5], [300, 60, 6, 3, 1])


def hidden(desk, truth=NEEDLES):
    """Classes 1 and 2 have confirmed images, and the model is sure that all others are class 1."""
    review = desk(truth, np.where(truth > 2, 1, truth), named=[1, 2])
    for category in (1, 2):
        review.apply(Confirm("", np.flatnonzero(truth == category)[:3], np.full(3, category)))
    return review


def found(review, count):
    return unfamiliar.unfamiliar(review.state, Vectors(review.vectors), count)


def worth(review):
    (candidate,) = hunting.candidates(review.evidence, Memory(review.state))
    return candidate.worth


def test_the_first_question_shows_each_hidden_class_once_beside_the_nearest_known_one(desk):
    review = hidden(desk)
    page = review.ask()
    assert page.kind is Ask.UNFAMILIAR
    assert sorted(NEEDLES[page.shown[:3]]) == [3, 4, 5]
    assert set(NEEDLES[page.shown[3:]]) <= {1, 2}
    assert review.state.verified[page.examples].all()
    assert NEEDLES[page.examples].tolist() == [choices[0] for choices in page.choices]


def test_one_named_image_takes_its_like_along_unconfirmed(desk):
    review = hidden(desk)
    page = review.ask()
    (hit,) = (image for image in page.shown if NEEDLES[image] == 3)
    others = [image for image in page.shown if NEEDLES[image] > 3]
    review.answer(page, Answer(Response.YES, wrong=[(hit, "rare"), (others[0], DISCARDED)]))

    rare = review.state.members(review.view.find("rare").id)
    assert rare.tolist() == np.flatnonzero(NEEDLES == 3).tolist()
    assert rare[review.state.verified[rare]].tolist() == [hit]
    assert np.flatnonzero(review.state.discarded).tolist() == others[:1]
    assert set(review.state.category[NEEDLES > 3]) == {1}


def test_a_large_group_is_shown_as_one_before_it_moves(desk):
    truth = np.repeat([1, 2, 3], [3000, 600, 15])
    review = hidden(desk, truth)
    question = review.ask()
    assert (question.kind, question.category) == (Ask.NOVEL, 1)
    assert set(truth[question.beside]) == {1}
    review.answer(question, Answer(Response.NAME, "rare"))
    assert np.array_equal(review.state.category, truth)
    assert np.flatnonzero(review.state.verified & (truth == 3)).tolist() == sorted(question.shown)


def test_what_looks_like_a_discard_is_familiar_and_what_was_set_aside_is_hunted(desk):
    review = hidden(desk)
    review.apply(Discard("", np.flatnonzero(NEEDLES == 3)[:1]))
    review.state.category[NEEDLES > 2] = UNSORTED
    page = review.ask()
    assert sorted(NEEDLES[page.shown[:2]]) == [4, 5]
    assert [choices[0] for choices in page.choices[:2]] == [DISCARDED, DISCARDED]
    assert review.state.discarded[page.examples[:2]].all()


def test_the_hunt_gives_way_when_it_finds_nothing_and_begins_again_after_a_batch(desk):
    lucky, empty = hidden(desk), hidden(desk)
    at_first, page = worth(empty), lucky.ask()
    empty.answer(page, Answer(Response.YES, wrong=[(page.shown[0], 2)]))
    lucky.answer(page, Answer(Response.YES, wrong=[(page.shown[0], "rare")]))
    assert worth(empty) < worth(lucky) < at_first
    empty.apply(Add("", np.array([50])))
    assert worth(empty) == at_first


def test_among_many_images_the_hunt_has_every_other_question_until_it_has_shown_its_due(desk):
    truth = np.arange(24_000) % 12
    review, kinds = desk(truth, 1 + truth // 2, named=range(1, 7)), []
    for _ in range(7):  # Each category is two classes, and the curator is sure of nothing.
        kinds.append((question := review.ask()).kind)
        review.answer(question, Answer(Response.UNSURE))
    hunts = [kind in (Ask.UNFAMILIAR, Ask.NOVEL) for kind in kinds]
    assert hunts == [True, False, True, False, True, False, False]


def test_a_page_that_stands_loses_the_like_and_the_example_of_a_decided_image(desk):
    review = hidden(desk)
    asked = standing.Asked(page := review.ask(), "", "an earlier step", review.view.run)
    review.apply(Discard("", np.array(page.shown[:1])))
    left = standing.what_is_left(asked, review.view)
    assert (left.alike, left.examples) == (page.alike[1:], page.examples[1:])


def test_a_needle_is_found_beyond_the_shortlist_and_the_sampled_anchors(desk, monkeypatch):
    monkeypatch.setattr(unfamiliar, "SHORTLIST", 30)
    monkeypatch.setattr(unfamiliar, "FROM_SAMPLE", 1)
    monkeypatch.setattr(unfamiliar, "ANCHORS", 10)
    review = hidden(desk)
    review.apply(Confirm("", np.arange(200), np.ones(200, int)))
    review.apply(Confirm("", np.array([360]), np.array([2])))
    assert sorted(NEEDLES[found(review, 2)]) == [4, 5]


def test_one_large_group_does_not_fill_the_shortlist(desk, monkeypatch):
    monkeypatch.setattr(unfamiliar, "SHORTLIST", 1)
    assert sorted(NEEDLES[found(hidden(desk), 3)]) == [3, 4, 5]


def test_with_nothing_judged_the_images_are_unlike_each_other(desk):
    review = desk(NEEDLES, np.ones(len(NEEDLES), int), named=[])
    assert sorted(NEEDLES[found(review, 5)]) == [1, 2, 3, 4, 5]


def test_find_lists_only_what_nobody_has_judged(project):
    first = project.find.unfamiliar(10)
    assert len(set(first)) == 10 and not project.view().verified[first].any()
    project.discard(first[:5])
    left = np.flatnonzero(project.view().state.unchecked).tolist()
    assert sorted(project.find.unfamiliar(1000)) == left
    project.discard(left)
    assert project.find.unfamiliar() == []
    with pytest.raises(CuratorError, match="not 0"):
        project.find.unfamiliar(0)


def test_a_discard_stays_familiar_after_a_retrain(project):
    first, twin = project.find.like(project.find.unfamiliar(1)[0], 2)
    project.discard([first])
    embedding = project.retrain().embedding().astype(np.float32)
    cosines = embedding @ embedding[first]
    assert cosines[first] == pytest.approx(1, abs=0.01)
    assert cosines[twin] > np.quantile(cosines, 0.9)
