"""The protocol of the auxssl paper: train from random weights, then score both heads.

    python -m benchmarks.papers.auxssl cifar10 DATA --seeds 10
    python -m benchmarks.papers.auxssl cifar100 DATA --runs all
    python -m benchmarks.papers.auxssl cifar10-jpeg cifar10-jpeg.tar.xz --reduced
    python -m benchmarks.papers.auxssl cifar10-jpeg cifar10-jpeg.tar.xz --curve FOLDER

DATA is torchvision's root folder. The JPEG copy is an archive or a folder of PART/CLASS/FILE.
The run `labelled-only` is the baseline: k-means on the features of the same network, trained on
the labelled classes alone. --curve scores one run as it goes, and resumes it from FOLDER.
"""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch
from sklearn.cluster import KMeans

from benchmarks.papers import arguments
from benchmarks.papers.small_images import PROTOCOLS, Images, load
from benchmarks.tables import print_header, print_row
from ncdcore.evaluation.metrics import clustering_accuracy, mixed_scores
from ncdcore.methods.auxssl.engine import from_random_weights
from ncdcore.methods.auxssl.options import Options, Variant
from ncdcore.methods.auxssl.settings import Phase, phases, resolve
from ncdcore.methods.auxssl.trainer import AuxTrainer
from ncdcore.methods.interface import NONE, Problem, Workspace
from ncdcore.methods.training.guidance import Guidance
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.inputs import Framing, PixelInputs
from ncdcore.methods.training.loop import train
from ncdcore.numerics.vectors import unit
from ncdcore.progress import Progress, silent

BASELINE = "labelled-only"
RUNS = (*get_args(Variant), BASELINE)
REDUCED_RUNS = ("full", "no-pair-loss", "no-rotation", BASELINE)
REDUCED_IMAGES = 30_000
CURVE_IMAGES, CURVE_EPOCHS = 5000, 3
COLUMNS = ("run", "clustering", "k-means", "k-means, unit length", "old", "novel", "all", "seconds")


@dataclass(frozen=True)
class Split:
    train: Images
    test: Images
    known: int
    new: int


def build_trainer(split: Split, run: str, chosen: dict[str, Any], hardware: Hardware) -> AuxTrainer:
    """The trainer sees the classes of the labelled images only."""
    labels = np.where(split.train.classes < split.known, split.train.classes, NONE)
    problem = Problem.from_labels(np.empty((len(labels), 0)), labels, split.new, only_new=True)
    options = Options(**chosen)
    if run != BASELINE:
        options = replace(options, variant=run)  # type: ignore[arg-type]
    settings = resolve(options, len(labels), hardware.device.type)
    workspace = Workspace(pixels=split.train.read)
    model, inputs = from_random_weights(problem, split.new, settings, workspace, hardware)
    rows, schedule = np.arange(len(labels)), phases(settings)
    if run == BASELINE:
        rows, schedule = np.flatnonzero(labels != NONE), (Phase(settings.epochs, labelled=1),)
    guidance = Guidance.of(problem, split.known + split.new)
    return AuxTrainer(model, inputs, rows, guidance, settings, schedule, hardware)


def measure(split: Split, run: str, chosen: dict[str, Any], device: str, seed: int) -> list[Any]:
    """Return the figures of COLUMNS."""
    hardware, started = Hardware.named(device), time.perf_counter()
    with hardware.training(seed, "Lower batch_size."):
        trainer = build_trainer(split, run, chosen, hardware)
        train(trainer, Workspace(report=arguments.print_losses), seed)
    seconds = time.perf_counter() - started

    unlabelled = split.train.classes >= split.known
    truth = split.train.classes[unlabelled]
    features = encode(trainer, Images(split.train.pixels[unlabelled], truth), hardware)
    k_means = [
        clustering_accuracy(KMeans(split.new, n_init=10, random_state=seed).fit_predict(x), truth)
        for x in (features.cpu().numpy(), unit(features.cpu().numpy()))
    ]
    if run == BASELINE:
        return [np.nan, *k_means, np.nan, np.nan, np.nan, seconds]
    clusters = trainer.model.clusters(features).argmax(1).cpu().numpy()
    predicted = trainer.model.mixed(encode(trainer, split.test, hardware)).argmax(1).cpu().numpy()
    test = mixed_scores(predicted, split.test.classes, [str(k) for k in range(split.known)])
    return [clustering_accuracy(clusters, truth), *k_means, test.old, test.novel, test.all, seconds]


def curve(split: Split, chosen: dict[str, Any], device: str, folder: Path) -> None:
    """Score the cluster head on a sample of the unlabelled images, after every few epochs."""
    hardware, new = Hardware.named(device), split.train.classes >= split.known
    images = Images(split.train.pixels[new], split.train.classes[new]).sample(CURVE_IMAGES)
    print_header(("epoch", "clustering"))
    with hardware.training(0, "Lower batch_size."):
        trainer = build_trainer(split, "full", chosen, hardware)

        def score(progress: Progress) -> None:
            epoch = progress.done // trainer.steps_per_epoch
            if progress.losses and (trainer.epochs - epoch) % CURVE_EPOCHS == 0:
                clusters = trainer.model.clusters(encode(trainer, images, hardware)).argmax(1)
                print_row((epoch, clustering_accuracy(clusters.cpu().numpy(), images.classes)))

        train(trainer, Workspace(report=score, checkpoints=folder), 0)


def encode(trainer: AuxTrainer, images: Images, hardware: Hardware) -> torch.Tensor:
    framing = Framing.shifted(trainer.settings.image_size, flip=False)
    inputs = PixelInputs(len(images.classes), framing, Workspace(pixels=images.read), hardware)
    return trainer.features(inputs, silent)


def main(argv: list[str] | None = None) -> None:
    parser = arguments.parser_for(__doc__)
    parser.add_argument("dataset", choices=PROTOCOLS)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", nargs="+", choices=(*RUNS, "all"))
    parser.add_argument("--images", type=int, help="train on this many images")
    parser.add_argument(
        "--reduced", action="store_true", help="the preset 'small' and fewer images, for a CPU"
    )
    parser.add_argument("--curve", type=Path, metavar="FOLDER")
    arguments.add_run_arguments(parser)
    args = parser.parse_args(argv)

    known, new, preset = PROTOCOLS[args.dataset]
    training, test = load(args.dataset, args.data)
    count = args.images or (REDUCED_IMAGES if args.reduced else None)
    split = Split(training.sample(count), test, known, new)
    chosen = {"preset": "small" if args.reduced else preset, **dict(args.set)}
    if args.curve:
        curve(split, chosen, args.device, args.curve)
        return
    runs = args.runs or (REDUCED_RUNS if args.reduced else ["full"])
    print_header(COLUMNS)
    for run in RUNS if "all" in runs else runs:
        figures = [measure(split, run, chosen, args.device, seed) for seed in range(args.seeds)]
        print_row([run, *np.array(figures, float).mean(0)])


if __name__ == "__main__":
    main()
