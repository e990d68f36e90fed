"""Carry out what the components send.

The browser resends its whole queue until each action is acknowledged, so none is lost behind a
slow rerun. An action's id is also its decision's id, so none is made twice.
"""

import uuid
from typing import Any

from pydantic import TypeAdapter

from ncdcore import Answer, CuratorError, Project, Question
from pages.widgets.session import Session

ON_CATEGORIES = ("name", "merge", "split")
ON_IMAGES = ("move", "confirm", "reject", "discard", "restore", "remove", "not_duplicates")
DECISIONS = (*ON_CATEGORIES, *ON_IMAGES, "undo", "redo")  # Each is a method of Project.
_QUESTION, _ANSWER = TypeAdapter(Question), TypeAdapter(Answer)


def deliver(tab: Session, outbox: dict[str, Any] | None) -> None:
    # After a restart the browser replays its last widget state, which belongs to another session.
    if not outbox or outbox["session"] != tab.id or tab.project is None:
        return
    with tab.lock:
        for action in outbox["actions"]:
            if action["id"] in tab.handled:
                continue
            try:
                _perform(tab, tab.project, action["id"], action["type"], action["details"])
            except (CuratorError, OSError) as error:
                tab.say(str(error), error=True)
            tab.handled.append(action["id"])


def _perform(
    tab: Session, project: Project, action_id: str, kind: str, details: dict[str, Any]
) -> None:
    if kind in DECISIONS:
        tab.split_groups = 0
        tab.say(getattr(project, kind)(**details, decision_id=action_id))
    elif kind == "answer":
        question, answer = (
            _QUESTION.validate_python(details["question"]),
            _ANSWER.validate_python(details["answer"]),
        )
        tab.say(project.review.answer(question, answer, decision_id=action_id))
    elif kind == "like":
        tab.like, tab.destination = details["image"], "find"
    elif kind == "open":
        tab.category, tab.split_groups, tab.destination = details["category"], 0, "cluster"
    elif kind == "preview":
        tab.split_groups = details["groups"]
    elif kind == "lasso":
        tab.lasso = project.maps.inside(details["polygon"], details["layout"])
        tab.lasso_id = uuid.uuid4().hex
