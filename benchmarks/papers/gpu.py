"""Check a GPU in under ten minutes, with no downloads.

    python -m benchmarks.papers.gpu cifar10-jpeg.tar.xz
    python -m benchmarks.papers.gpu cifar10-jpeg.tar.xz --tiny    the same code, sized for a CPU

Runs the GPU tests, compares auxssl's throughput with that of a plain float32 DataLoader loop, and
trains for as many epochs as fit `--minutes`.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import torch

from benchmarks.papers import arguments
from benchmarks.papers.auxssl import COLUMNS, Split, build_trainer, measure
from benchmarks.papers.plain_loop import plain_steps
from benchmarks.papers.small_images import load
from benchmarks.tables import print_header, print_row
from ncdcore.methods.training.hardware import Hardware, compiled

TESTS = Path(__file__).parents[2] / "tests" / "methods" / "training"
TINY = {"preset": "small", "width": 4, "batch_size": 32}
TINY_IMAGES = 320


def seconds_per_step(steps: Iterator[Any], timed: int, hardware: Hardware) -> float:
    """The first steps tune and compile kernels, and are not timed."""
    for _ in islice(steps, max(timed // 5, 1)):
        pass
    hardware.wait()
    started = time.perf_counter()
    for _ in islice(steps, timed):
        pass
    hardware.wait()
    return (time.perf_counter() - started) / timed


def compare_throughput(
    split: Split, chosen: dict[str, Any], timed: int, hardware: Hardware
) -> float:
    """Print images a second for each loop; return the seconds of an epoch without compiling."""

    def product(compile_it: bool) -> float:
        trainer = build_trainer(split, "full", {**chosen, "epochs": 1}, hardware)
        if compile_it:
            trainer.objective = compiled(trainer.objective)
        steps = (losses for _ in count() for losses in trainer.epoch(0))
        return seconds_per_step(steps, timed, hardware)

    with hardware.training(0, "Use a larger GPU."):
        trainer = build_trainer(split, "full", chosen, hardware)
        steps = plain_steps(split, trainer.settings, hardware.device)
        timings = {"plain float32 DataLoader loop": seconds_per_step(steps, timed, hardware)}
        steps.close()
        timings["auxssl"] = product(compile_it=False)
        if hardware.is_cuda:
            timings["auxssl, compiled"] = product(compile_it=True)
    print_header(("loop", "images/s", "times the plain loop"))
    plain = next(iter(timings.values()))
    for name, seconds in timings.items():
        print_row((name, trainer.batch_size / seconds, plain / seconds))
    return timings["auxssl"] * trainer.steps_per_epoch


def main(argv: list[str] | None = None) -> None:
    parser = arguments.parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the JPEG copy of CIFAR-10: archive or folder")
    parser.add_argument("--minutes", type=float, default=4, help="the length of the training run")
    parser.add_argument("--tiny", action="store_true")
    args = parser.parse_args(argv)
    hardware = Hardware.named(args.device)
    if not (hardware.is_cuda or args.tiny):
        parser.error("There is no CUDA device. Add --tiny to run the same code on this machine.")

    command = [sys.executable, "-m", "pytest", "-q", "-m", "gpu", str(TESTS)]
    tests = subprocess.run(command, check=False)
    print(f"\n{torch.cuda.get_device_name() if hardware.is_cuda else hardware.device}\n")
    training, test = load("cifar10-jpeg", args.data)
    images = TINY_IMAGES if args.tiny else None
    split = Split(training.sample(images), test.sample(images), known=5, new=5)
    chosen = TINY if args.tiny else {"preset": "cifar10"}
    epoch = compare_throughput(split, chosen, 5 if args.tiny else 100, hardware)

    epochs = 2 if args.tiny else min(max(int(60 * args.minutes / epoch), 1), 200)
    figures = measure(split, "full", {**chosen, "epochs": epochs}, args.device, seed=0)
    print()
    print_header(COLUMNS)
    print_row([f"JPEG copy, {epochs} epochs", *figures])
    print(f"\nThe GPU tests {'failed' if tests.returncode else 'passed'}.")


if __name__ == "__main__":
    main()
