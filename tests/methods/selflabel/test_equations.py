"""Each equation against a slow transcription of the paper."""

import math

import pytest
import torch
from torch.nn.functional import normalize

from ncdcore.methods.interface import NONE
from ncdcore.methods.selflabel import losses, one_vs_all
from ncdcore.methods.selflabel.prototypes import k_means, prototypes, remembered
from ncdcore.methods.selflabel.schedule import annealed

N, D, K, TAU = 8, 5, 3, 0.1
GROUPS = [0, 1, 2, 0, 1, 1, 2, 0]


def random(*shape, seed=0):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def softmax(row):
    powers = [math.exp(value) for value in row]
    return [power / sum(powers) for power in powers]


def dot(a, b):
    return float(sum(x * y for x, y in zip(a, b, strict=True)))


def inlier_probability(logit):
    return softmax([0, logit])[1]


def test_eq_2():
    memory, features = random(N, D), random(N, D, seed=1).requires_grad_()
    updated = remembered(memory, features, 0.7)
    assert not updated.requires_grad
    for i in range(N):
        assert updated[i].tolist() == pytest.approx((0.7 * memory[i] + 0.3 * features[i]).tolist())


def test_eqs_3_and_4():
    memory = random(N, D)
    mu = prototypes(memory, torch.tensor(GROUPS), K + 1)
    for j in range(K):
        u = sum(memory[i] for i in range(N) if GROUPS[i] == j) / GROUPS.count(j)
        assert mu[j].tolist() == pytest.approx((u / math.sqrt(dot(u, u))).tolist())
    assert not mu[K].any()


def test_eqs_5_and_6():
    f, mu = normalize(random(N, D)), normalize(random(K, D, seed=1))
    p = [softmax([dot(mu[j], f[i]) / TAU for j in range(K)]) for i in range(N)]
    total = sum((GROUPS[i] == k) * math.log(p[i][k]) for i in range(N) for k in range(K))
    assert losses.prototype_loss(f, mu, torch.tensor(GROUPS), TAU) == pytest.approx(-total / N)


def test_eq_9():
    f, w = normalize(random(N, D)), random(K, D, seed=1)
    p = losses.cosine_logits(f, w, TAU).softmax(1)
    for i in range(N):
        cosines = [dot(row, f[i]) / math.sqrt(dot(row, row)) for row in w]
        assert p[i].tolist() == pytest.approx(softmax([cosine / TAU for cosine in cosines]))


def test_eq_12():
    logits = random(N, K)
    total = sum(p * math.log(p) for row in logits for p in softmax(row))
    assert losses.mean_entropy(logits) == pytest.approx(-total / N)


@pytest.mark.parametrize("eta", [[1, 1, 1], [1, 0.5, 1]], ids=["eq 13", "eq 18"])
def test_eqs_13_14_and_18(eta):
    logits, running = random(N, K), random(K, seed=1).softmax(0)
    mean = [sum(softmax(row)[k] for row in logits) / N for k in range(K)]
    assert losses.mean_prediction(logits).tolist() == pytest.approx(mean)
    expected = -sum(eta[k] * mean[k] * math.log(running[k]) for k in range(K))
    actual = losses.diversity(losses.mean_prediction(logits), running, torch.tensor(eta))
    assert actual == pytest.approx(float(expected))


def test_the_moving_average_weighs_its_start_and_each_batch_alike():
    means = random(5, K).softmax(1).requires_grad_()
    running = means[0].detach()
    for step in range(4):
        running = losses.running_mean(running, means[step + 1], step)
        assert running.tolist() == pytest.approx(means[: step + 2].mean(0).tolist())
    assert not running.requires_grad


def test_eqs_11_and_15_agree_when_the_average_is_exact():
    logits = random(N, K)
    p = [softmax(row) for row in logits]
    marginal = [sum(row[k] for row in p) / N for k in range(K)]
    information = sum(row[k] * math.log(row[k] / marginal[k]) for row in p for k in range(K)) / N
    mean = losses.mean_prediction(logits)
    diversity = losses.diversity(mean, mean, torch.ones(K))
    loss = losses.information_loss(diversity, losses.mean_entropy(logits))
    assert loss == pytest.approx(-information)


def test_eqs_7_and_20():
    assert losses.total_loss(*torch.tensor([1.0, 2.0, -4.0]), 0.5) == 1


def test_eqs_16_and_17():
    closed, inlier = random(N, K), random(N, K, seed=1)
    best = [max(range(K), key=row.__getitem__) for row in closed]
    selected = [i for i in range(N) if 1 - inlier_probability(inlier[i, best[i]]) <= 0.5]
    assert 0 < len(selected) < N
    gamma = [sum(softmax(closed[i])[k] for i in selected) / len(selected) for k in range(K)]
    shares = one_vs_all.class_shares(closed, one_vs_all.accepted_classes(closed, inlier))
    assert shares.tolist() == pytest.approx(gamma)
    eta = one_vs_all.class_weights(one_vs_all.common_by_share(shares), 0.5)
    assert eta.tolist() == [1 if share > 1 / K else 0.5 for share in gamma]


def test_no_class_is_common_if_every_image_is_rejected():
    accepted = torch.full((N,), NONE)
    shares = one_vs_all.class_shares(random(N, K), accepted)
    assert not one_vs_all.common_by_share(shares).any()
    assert not one_vs_all.common_by_likeness(random(K, D), random(N, D), accepted, shares).any()


def test_likeness_keeps_a_rare_class_and_drops_one_with_strangers():
    accepted = torch.tensor([0] * 10 + [1] + [2] * 5)
    target = torch.eye(4)[[0] * 10 + [1] + [3] * 5]
    shares = accepted.bincount() / len(accepted)
    common = one_vs_all.common_by_likeness(torch.eye(4)[:3], target, accepted, shares)
    assert common.tolist() == [True, True, False]


def test_one_vs_all_loss():
    logits, total = random(N, K), 0
    for row, label in zip(logits, GROUPS, strict=True):
        total -= math.log(inlier_probability(row[label]))
        total -= min(math.log(1 - inlier_probability(row[k])) for k in range(K) if k != label)
    assert one_vs_all.one_vs_all_loss(logits, torch.tensor(GROUPS)) == pytest.approx(total / N)


def test_binary_entropy():
    logits = random(N, K)
    total = sum(p * math.log(p) for logit in logits.flatten() for p in softmax([0, logit]))
    assert one_vs_all.binary_entropy(logits) == pytest.approx(-total / (N * K))


def test_source_batches_are_class_balanced():
    torch.manual_seed(0)
    labels = torch.tensor([0] * 95 + [2] * 5)
    drawn = labels[one_vs_all.balanced_sample(labels, 2000)]
    assert (drawn == 2).float().mean() == pytest.approx(0.5, abs=0.05)


def test_the_learning_rate_decays_as_in_dance():
    assert annealed(0.01, 2500 / 10_000) == pytest.approx(0.01 * (1 + 10 * 2500 / 10_000) ** -0.75)


def test_k_means_moves_centres_obeys_pins_and_keeps_an_empty_cluster():
    vectors = torch.eye(3)[[0, 0, 0, 1, 1, 1]]
    start = normalize(torch.tensor([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]))
    clusters, centres = k_means(vectors, start, torch.full((6,), NONE))
    assert clusters.tolist() == [0, 0, 0, 1, 1, 1]
    assert torch.equal(centres, torch.eye(3))
    clusters, _ = k_means(vectors, start, torch.tensor([1, *[NONE] * 5]))
    assert clusters.tolist() == [1, 0, 0, 1, 1, 1]
