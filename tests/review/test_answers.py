import numpy as np
import pytest

from ncdcore import Answer, Ask, Question, Response


@pytest.fixture
def group(project):
    """Ten unconfirmed images of a cluster, four of them shown."""
    cluster = project.view().named("new-01").id
    members = project.view().members(cluster).tolist()
    return Question(Ask.NOVEL, members[:4], cluster, beside=members[-3:], affected=members[:10])


def test_naming_a_novel_group_confirms_what_was_shown_and_moves_the_rest(group, project):
    odd = group.shown[0]
    project.review.answer(group, Answer(Response.NAME, "hat", wrong=[(odd, None)]))
    rows = {row.id: row.source for row in project.images("hat")}
    assert rows.keys() == set(group.affected) - {odd}
    assert {i for i, source in rows.items() if source == "confirmed"} == set(group.shown) - {odd}


def test_a_group_that_is_nothing_new_is_confirmed_where_it_is(group, project):
    project.review.answer(group, Answer(Response.NO))
    view = project.view()
    assert np.flatnonzero(view.decided).tolist() == group.shown
    assert set(view.category[group.affected]) == {group.category}


def test_a_moved_group_leaves_behind_what_a_person_has_decided(group, project):
    moved, discarded, confirmed, rejected = (group.affected[i] for i in (0, 1, 5, 6))
    project.move([moved], "sandal")
    project.discard([discarded])
    project.confirm([confirmed])
    project.reject([rejected], seen_in=[project.view().named("coat").id])

    said = project.review.answer(group, Answer(Response.NAME, "coat"))

    in_coat = {row.id for row in project.images("coat")}
    assert set(group.affected) - in_coat == {moved, discarded, confirmed, rejected}
    assert said.left_alone == [moved, discarded]
