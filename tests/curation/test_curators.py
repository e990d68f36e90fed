from datetime import UTC, datetime

import pytest

from ncdcore import CuratorError, Project


@pytest.fixture
def pair(project):
    with Project(project.folder, curator="A") as a, Project(project.folder, curator=" B ") as b:
        yield a, b


def loose(project, count):
    return [row.id for row in project.images() if row.source == "predicted"][:count]


def test_each_decision_records_who_and_when(pair):
    a, b = pair
    first, second, untouched = loose(a, 3)
    a.move([first], "hat")
    b.move([first, second], "hat")
    view = a.view()
    assert [step.curator for step in view.history] == ["A", "B"]
    assert [view.confirmed_by(image)[0] for image in (first, second)] == ["A", "B"]
    assert view.confirmed_by(untouched) is None
    assert (datetime.now(UTC) - datetime.fromisoformat(view.history[0].time)).seconds < 600


def test_undo_and_redo_are_of_ones_own_steps(pair):
    a, b = pair
    a.name("new-01", "hat")
    b.name("new-02", "scarf")
    assert a.undo() == "Undone: Named new-01 “hat”"
    assert [each.label for each in b.categories()][:2] == ["new-01", "scarf"]
    for refused in (a.undo, b.redo):
        with pytest.raises(CuratorError, match="There is nothing to"):
            refused()
    a.redo()
    with Project(a.folder) as fresh:
        assert [each.label for each in fresh.categories()][:2] == ["hat", "scarf"]


def test_a_step_that_a_colleague_builds_on_is_not_undone(pair):
    a, b = pair
    a.name("new-01", "hat")
    b.move(loose(b, 1), "hat")
    with pytest.raises(CuratorError, match="a later decision builds on it"):
        a.undo()


def test_the_owners_name_reaches_their_earlier_decisions(project, pair):
    project.name("new-01", "hat")
    assert pair[0].view().history[0].curator == ""
    project.set_owner("C")
    assert pair[0].view().history[0].curator == project.curator == "C"
    assert project.undo() == "Undone: Named new-01 “hat”"
