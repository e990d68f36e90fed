"""How a dataset was made, as a paragraph for a paper."""

from collections import Counter
from collections.abc import Sequence

from ncdcore.export.dataset import Dataset
from ncdcore.files.text import counted


def methods_paragraph(dataset: Dataset, discarded: int, agreements: Sequence[str]) -> str:
    about, rows = dataset.provenance, dataset.rows
    settings, sources = about["settings"], Counter(row.source for row in rows)
    categories = [dataset.categories[label] for label in {row.label for row in rows} - {""}]
    depth = max((len(category.lineage) for category in categories), default=1)
    unnamed = sum(not category.named for category in categories)
    curators = {row.curator for row in rows if row.source == "confirmed"}
    revision = about["model_revision"] or "not recorded"
    options = "".join(f", {name} {value}" for name, value in settings["options"].items())
    sentences = [
        f"We sorted {counted(len(rows), 'image')} into "
        f"{counted(len(categories), 'category', 'categories')}"
        + (f" in a tree of {depth} levels" if depth > 1 else "")
        + (f", {unnamed:,} of them unnamed," if unnamed else "")
        + f" with NCD Curator {about['version']}.",
        f"Image features came from the pretrained model {settings['backbone']} "
        f"(revision {revision}), and labels were proposed by the method '{settings['method']}' "
        f"(seed {settings['seed']}{options}).",
        f"Of the labels, {sources['given']:,} were supplied with the images, "
        f"{sources['confirmed']:,} were confirmed"
        + (f" by {counted(len(curators), 'curator')}" if curators else "")
        + f", and {sum(row.source == 'predicted' and bool(row.label) for row in rows):,} "
        "are the model's predictions.",
    ]
    if unsorted := sum(not row.label for row in rows):
        sentences.append(f"No category was given to {counted(unsorted, 'image')}.")
    if discarded:
        sentences.append(f"We discarded {counted(discarded, 'further image')}.")
    sentences.append(f"{dataset.accuracy or 'No spot check of the predictions was made'}.")
    sentences += [f"A random sample was labelled again, blind. {each}." for each in agreements]
    return " ".join(sentences)
