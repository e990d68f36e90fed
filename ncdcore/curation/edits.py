"""Check what the curator asks for against what is there, and word it as a decision."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ncdcore.curation.decisions import UNSORTED, Decision, Kind
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.files.text import clean_name, counted

NewCategories = Callable[[int], list[int]]  # how many -> their ids


def name(view: View, category: int | str, text: str) -> Decision:
    subject, text = view.find(category), clean_name(text)
    if (other := view.named(text)) and other != subject:
        raise CuratorError(
            f"There is already a category '{other.label}'. Merge the two, or choose another name."
        )
    summary = f"Named {subject.label} “{text}”"
    return Decision(Kind.NAME, summary, category=subject.id, name=_usable(text))


def merge(view: View, categories: Iterable[int | str], into: int | str | None) -> Decision:
    chosen = {view.find(category) for category in categories}
    if into is not None:
        chosen.add(view.find(into))
    if len(chosen) < 2:
        raise CuratorError("Choose at least two categories to merge.")
    ranked = sorted(chosen, key=lambda c: (c.origin != "known", not c.named, -c.size, c.id))
    target = ranked[0] if into is None else view.find(into)
    sources = [category for category in ranked if category != target]
    summary = f"Merged {', '.join(source.label for source in sources)} into {target.label}"
    ids = np.array([source.id for source in sources])
    return Decision(Kind.MERGE, summary, targets=ids, category=target.id)


def split(
    view: View, category: int | str, groups: Sequence[Iterable[int]], create: NewCategories
) -> Decision:
    """The first group stays. So does any image that is given or confirmed."""
    subject, state = view.find(category), view.state
    leaving = [image_ids(view, group) for group in groups[1:]]
    if any((state.category[group] != subject.id).any() for group in leaving):
        raise CuratorError(f"{subject.label} has changed since the preview. Preview it again.")
    leaving = [free for group in leaving if len(free := group[~state.verified[group]])]
    if not leaving:
        raise CuratorError("Nothing would leave: given and confirmed images stay in a split.")
    images = image_ids(view, np.concatenate(leaving))
    if len(images) < sum(map(len, leaving)):
        raise CuratorError("An image can be in only one group of a split.")
    targets = np.repeat(create(len(leaving)), [len(group) for group in leaving])
    summary = f"Split {subject.label} into {len(leaving) + 1}"
    return Decision(Kind.SPLIT, summary, images, targets, category=subject.id)


def move(
    view: View, images: Iterable[int], to: int | str | None, create: NewCategories
) -> Decision:
    """`to` is a category, a name for a new one, or None for a new one without a name."""
    ids, text = image_ids(view, images), None
    to = clean_name(to) if isinstance(to, str) else to
    if to is None:
        target, label = create(1)[0], "a new category"
    elif isinstance(to, str) and not view.named(to):
        text = label = _usable(to)
        target = create(1)[0]
    else:
        target, label = view.find(to).id, view.find(to).label
    summary = f"Moved {counted(len(ids), 'image')} to {label}"
    return Decision(Kind.CONFIRM, summary, ids, np.full(len(ids), target), target, text)


def relabel(view: View, targets: Mapping[int, int]) -> Decision:
    ids, categories = (
        image_ids(view, targets),
        [view.find(target).id for target in targets.values()],
    )
    return Decision(
        Kind.CONFIRM, f"Relabelled {counted(len(ids), 'image')}", ids, np.array(categories)
    )


def judge(view: View, kind: Kind, images: Iterable[int], seen_in: Sequence[int] | None) -> Decision:
    """Confirm or reject images in the categories where the curator saw them."""
    listed = list(images)
    ids = image_ids(view, listed)
    targets = view.state.category[ids]
    if seen_in is not None:
        seen = dict(zip(listed, seen_in, strict=True))
        targets = np.array([seen[image] for image in ids.tolist()])
    ids, targets = ids[targets != UNSORTED], targets[targets != UNSORTED]
    if not len(ids):
        raise CuratorError("These images are in no category. Move them to one.")
    # A cluster that a refit has emptied since it was seen is still the one that is meant.
    targets = view.state.resolve_all(targets)
    labels = {
        view.label(category) if category in view.placeholders else view.find(category).label
        for category in set(targets.tolist())
    }
    where = f" {'in' if kind is Kind.CONFIRM else 'from'} {min(labels)}" if len(labels) == 1 else ""
    summary = f"{kind.capitalize()}ed {counted(len(ids), 'image')}{where}"
    return Decision(kind, summary, ids, targets)


def discard(view: View, images: Iterable[int], copies_of: Sequence[int] | None = None) -> Decision:
    if copies_of is not None:
        if len(images := list(images)) != len(copies_of):
            raise CuratorError("Give one kept copy for each image to discard.")
        image_ids(view, copies_of)
        gone = view.discarded[list(copies_of)]
        if gone.all():
            raise CuratorError("The copy that you chose to keep has been discarded. Look again.")
        images = np.array(images)[~gone].tolist()
    ids = image_ids(view, images)
    return Decision(Kind.DISCARD, f"Discarded {counted(len(ids), 'image')}", ids)


def restore(view: View, images: Iterable[int]) -> Decision:
    ids = image_ids(view, images)
    return Decision(Kind.RESTORE, f"Restored {counted(len(ids), 'image')}", ids)


def remove(view: View, images: Iterable[int]) -> Decision:
    ids = image_ids(view, images)
    return Decision(Kind.REMOVE, f"Removed {counted(len(ids), 'image')} from the project", ids)


def not_duplicates(view: View, images: Iterable[int]) -> Decision:
    if len(ids := image_ids(view, images)) < 2:
        raise CuratorError("Choose at least two images.")
    return Decision(Kind.DISTINCT, f"Marked {counted(len(ids), 'image')} as not duplicates", ids)


def undo(view: View) -> Decision:
    if view.undoable is None:
        raise CuratorError("There is nothing to undo.")
    return Decision(Kind.UNDO, f"Undone: {view.undoable}")


def redo(view: View) -> Decision:
    if view.redoable is None:
        raise CuratorError("There is nothing to redo.")
    return Decision(Kind.REDO, f"Redone: {view.redoable}")


def _usable(text: str) -> str:
    if not text:
        raise CuratorError("A name cannot be empty.")
    if re.fullmatch(r"new-\d+", text.casefold()):
        raise CuratorError(f"Names like '{text}' are kept for unnamed clusters. Choose another.")
    if text.casefold() in ("unsorted", "discarded"):
        raise CuratorError(
            f"'{text}' is kept for images that are set aside: reject or discard them to put them "
            "there. For a category, choose another name."
        )
    return text


def image_ids(view: View, images: Iterable[int]) -> np.ndarray:
    ids, count = np.array(list(dict.fromkeys(images))), len(view.state.category)
    if not len(ids):
        raise CuratorError("Choose at least one image.")
    if ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >= count:
        raise CuratorError(f"Image ids are whole numbers from 0 to {count - 1}.")
    return ids
