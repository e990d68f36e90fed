"""What was read, and what was skipped."""

import streamlit as st

from ncdcore import Collection
from pages.widgets.text import counted, say

WARNINGS_SHOWN = 3


def intake_report(collection: Collection, verb: str) -> None:
    classes = collection.class_sizes
    labelled = "none labelled"
    if classes:
        labelled = f"{classes.total():,} labelled, in {counted(len(classes), 'class', 'classes')}"
    say(f"{verb} {counted(len(collection.images), 'image')}: {labelled}.", "success")
    if classes.total() == len(collection.images):
        say("Every image has a label already, so there is nothing left to discover.", "warning")
    for warning in collection.warnings[:WARNINGS_SHOWN]:
        say(warning, "warning")
    if more := collection.warnings[WARNINGS_SHOWN:]:
        st.expander(counted(len(more), "more warning")).dataframe({"Warning": more})
    if classes:
        rows = [{"Class": name, "Images": size} for name, size in sorted(classes.items())]
        st.expander("The labelled classes").dataframe(rows)
    if skipped := collection.skipped:
        rows = [{"File": each.path, "Reason": each.reason} for each in skipped]
        st.expander(f"Skipped {counted(len(skipped), 'file')}", expanded=True).dataframe(rows)
