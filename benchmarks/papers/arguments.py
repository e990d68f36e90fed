"""The command-line arguments and the output that the benchmarks share."""

import argparse
import ast
import sys
from typing import Any

from ncdcore.progress import Progress


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="auto")
    return parser


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", type=int, default=1, help="how many runs to average")
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an option of the method; may be repeated",
    )


def print_losses(progress: Progress) -> None:
    if progress.losses:
        losses = ", ".join(f"{name} {value:.3f}" for name, value in progress.losses.items())
        print(f"{progress.done}/{progress.total}: {losses}", file=sys.stderr, flush=True)


def _setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value
