"""The processor time of Review's next question and of Find's suspect labels, on synthetic vectors.

    OMP_NUM_THREADS=1 python -m benchmarks.questions [--sizes 10000 100000]

The classes are Gaussian and all named. A tenth of the images have a given label. Every question is
answered with Yes, and the median of its time is shown.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from benchmarks.tables import print_header, print_row
from ncdcore.curation.decisions import Decision, Kind
from ncdcore.curation.state import State
from ncdcore.curation.tally import tally
from ncdcore.curation.view import View
from ncdcore.explore import quality
from ncdcore.numerics.neighbours import ChangingSet
from ncdcore.numerics.rows import Vectors
from ncdcore.numerics.vectors import unit
from ncdcore.review import answers, asking
from ncdcore.review.centres import Centres
from ncdcore.review.questions import Answer, Response
from ncdcore.store.runs import Proposal

DIMENSIONS = 384
QUESTIONS = 5
Result = TypeVar("Result")


def collection(size: int, classes: int) -> tuple[State, np.ndarray]:
    rng = np.random.default_rng(0)
    truth = rng.integers(1, classes + 1, size)
    vectors = rng.standard_normal((size, DIMENSIONS), np.float32)
    vectors += rng.standard_normal((classes + 1, DIMENSIONS), np.float32)[truth]
    names = {number: f"class {number}" for number in range(1, classes + 1)}
    state = State.from_given(np.where(rng.random(size) < 0.1, truth, 0), names)
    proposal = Proposal(truth, rng.uniform(0.5, 1, size).astype(np.float32))
    state.apply(Decision(Kind.RUN, "", run=1), lambda _: proposal)
    return state, unit(vectors)


def timed(work: Callable[[], Result], taken: list[float]) -> Result:
    started = time.process_time()
    result = work()
    taken.append(1000 * (time.process_time() - started))
    return result


def measure(size: int, classes: int) -> tuple[int, int, int]:
    state, vectors = collection(size, classes)
    centres = Centres(Vectors(vectors))
    asked: list[float] = []
    listed: list[float] = []
    suspects = partial(quality.suspect_labels, state, vectors, ChangingSet())
    for _ in range(QUESTIONS):
        view = View(state, tally(state), state.names)
        timed(suspects, listed)
        question = timed(partial(asking.next_question, view, centres), asked)
        assert question
        for decision in list(answers.decide(view, question, Answer(Response.YES), lambda _: [])):
            state.apply(decision, lambda _: Proposal(state.category, state.confidence))
    return round(statistics.median(asked)), round(listed[0]), round(statistics.median(listed[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**4, 10**5])
    print_header(("images", "classes", "a question, ms", "suspect labels", "after an answer"))
    for size in parser.parse_args().sizes:
        for classes in (10, 100):
            print_row((size, classes, *measure(size, classes)))


if __name__ == "__main__":
    main()
