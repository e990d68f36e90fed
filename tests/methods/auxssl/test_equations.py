"""Each equation against a slow transcription of the paper, on a batch with labelled images too."""

import math

import pytest
import torch

from ncdcore.methods.auxssl import losses, pairs
from ncdcore.methods.interface import NONE

N, KNOWN, NEW = 9, 2, 3
LABELS = [0, NONE, NONE, 1, NONE, NONE, 1, NONE, NONE]
UNLABELLED = [i for i in range(N) if LABELS[i] == NONE]
LABELLED = [i for i in range(N) if LABELS[i] != NONE]
MASK = torch.tensor(LABELS) == NONE
PAIRS = MASK[:, None] & MASK


def random(*shape, seed=0):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def softmax(row):
    powers = [math.exp(value) for value in row]
    return [power / sum(powers) for power in powers]


def dot(a, b):
    return float(sum(x * y for x, y in zip(a, b, strict=True)))


def conditional(phi, i, j, temperature):
    def kernel(k):
        return math.exp(-dot(phi[j] - phi[k], phi[j] - phi[k]) / temperature**2)

    return kernel(i) / sum(kernel(k) for k in UNLABELLED if k != j)


@pytest.mark.parametrize("temperature", [0.5, 1.0, 3.0])
def test_eqs_2_3_and_5(temperature):
    phi = random(N, 4)
    p = pairs.neighbour_probabilities(pairs.squared_distances(phi), PAIRS, temperature)
    s = pairs.symmetric_similarity(p)
    a = pairs.pair_targets(s, 0.1)
    for i in UNLABELLED:
        assert a[i, i] == 1
        for j in set(UNLABELLED) - {i}:
            p_ij, p_ji = conditional(phi, i, j, temperature), conditional(phi, j, i, temperature)
            s_ij = (p_ij + p_ji) / 2
            assert p[j, i] == pytest.approx(p_ij)
            assert s[i, j] == pytest.approx(s_ij)
            assert a[i, j] == pytest.approx(1 if s_ij > 0.1 else s_ij)
    assert not s[~PAIRS].any()


def test_eq_4():
    logits, a = random(N, NEW), random(N, N, seed=1).sigmoid()
    total = 0
    for i in UNLABELLED:
        for j in UNLABELLED:
            agreement = dot(softmax(logits[i]), softmax(logits[j]))
            total += a[i, j] * math.log(agreement) + (1 - a[i, j]) * math.log(1 - agreement)
    expected = -float(total) / len(UNLABELLED) ** 2
    assert losses.pair_loss(logits, a, PAIRS) == pytest.approx(expected, rel=1e-5)


def test_eq_4_stays_finite_when_predictions_are_certain_and_wrong():
    logits = (200 * torch.eye(NEW)[[0, 0, 1]]).requires_grad_()
    wrong = torch.tensor([[1.0, 0, 1], [0, 1, 1], [1, 1, 1]])
    loss = losses.pair_loss(logits, wrong, torch.ones(3, 3, dtype=torch.bool))
    loss.backward()
    assert loss.isfinite() and logits.grad.isfinite().all()


def test_eqs_6_and_7():
    mixed, clusters, weight = random(N, KNOWN + NEW), random(N, NEW, seed=1), 0.05
    pseudo = {i: KNOWN + max(range(NEW), key=softmax(clusters[i]).__getitem__) for i in UNLABELLED}
    first = sum(math.log(softmax(mixed[i])[LABELS[i]]) for i in LABELLED)
    second = sum(math.log(softmax(mixed[i])[pseudo[i]]) for i in UNLABELLED)
    guesses = losses.pseudo_labels(clusters, KNOWN, MASK)
    assert guesses.tolist() == [pseudo.get(i, NONE) for i in range(N)]
    loss = losses.cross_entropy(mixed, torch.tensor(LABELS))
    loss += weight * losses.cross_entropy(mixed, guesses)
    assert loss == pytest.approx(-(first + weight * second) / N)


@pytest.mark.parametrize(("images", "mask"), [(UNLABELLED, MASK), (LABELLED, ~MASK)])
def test_eq_8(images, mask):
    one, other = random(N, NEW), random(N, NEW, seed=1)
    total = sum(
        (a - b) ** 2
        for i in images
        for a, b in zip(softmax(one[i]), softmax(other[i]), strict=True)
    )
    assert losses.consistency_loss(one, other, mask) == pytest.approx(total / len(images) / NEW)


def test_eq_9():
    logits = random(4 * N, 4)
    total = sum(math.log(softmax(logits[r * N + i])[r]) for r in range(4) for i in range(N))
    assert losses.rotation_loss(logits) == pytest.approx(-total / (4 * N))


def test_eq_10():
    assert losses.total_loss(torch.tensor(2.0), torch.tensor(3.0), 0.8) == pytest.approx(2.8)


def test_eq_11():
    for t in range(51):
        assert losses.ramp(t, 50) == pytest.approx(math.exp(-5 * (1 - t / 50) ** 2))
    assert losses.ramp(199, 50) == 1


def test_cosine_similarity():
    phi = random(N, 6).abs()
    s = pairs.cosine_similarity(phi)
    for i in range(N):
        for j in range(N):
            lengths = math.sqrt(dot(phi[i], phi[i]) * dot(phi[j], phi[j]))
            assert s[i, j] == pytest.approx(dot(phi[i], phi[j]) / lengths)


def test_rank_statistics():
    phi = random(N, 6)
    top = [set(sorted(range(6), key=row.__getitem__)[-5:]) for row in phi]
    assert pairs.same_top_ranks(phi).tolist() == [[a == b for a in top] for b in top]


@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_the_fitted_temperature_gives_the_perplexity_at_any_scale(scale):
    distances = pairs.squared_distances(scale * random(64, 16).float())
    everyone = torch.ones(64, 64, dtype=torch.bool)
    temperature = pairs.fitted_temperature(distances, everyone, torch.tensor(8.0))
    p = pairs.neighbour_probabilities(distances, everyone, temperature)
    assert torch.special.entr(p).sum(1).mean().exp() == pytest.approx(8, rel=0.3)


@pytest.mark.parametrize("unlabelled", [0, 1])
def test_a_batch_without_pairs_gives_finite_numbers(unlabelled):
    mask = torch.arange(N) < unlabelled
    both = mask[:, None] & mask
    distances = pairs.squared_distances(random(N, 4).float())
    temperature = pairs.fitted_temperature(distances, both, torch.tensor(2.0))
    p = pairs.neighbour_probabilities(distances, both, temperature)
    assert not p.any()
    assert losses.pair_loss(random(N, NEW), pairs.pair_targets(p, 0.01), both).isfinite()


def test_decisions_overrule_likeness():
    settled = pairs.with_decisions(torch.full((4, 4), 0.5), torch.tensor([3, 3, 4, NONE]))
    assert settled[0].tolist() == [1, 1, 0, 0.5]
