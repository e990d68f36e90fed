"""Results as Markdown tables, a row at a time."""

from collections.abc import Sequence


def print_header(columns: Sequence[str]) -> None:
    print()
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_row(cells: Sequence[object]) -> None:
    """A figure that is NaN does not apply."""
    texts = (
        f"{cell:.1f}".replace("nan", "") if isinstance(cell, float) else cell for cell in cells
    )
    print("| " + " | ".join(map(str, texts)) + " |", flush=True)
