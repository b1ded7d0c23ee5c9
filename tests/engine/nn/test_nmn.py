import pytest
import torch
from agreement import assert_same_values_and_gradients, randomised
from torch.nn import functional as F

from linklens.engine.nn.nmn import NMN, Adjacency, Sample

ENTITIES, DIM = 10, 6


def build(unit_length=False, temperature=1.0):
    names = torch.randn(ENTITIES, DIM)
    temperatures = {"sampling_temperature": temperature, "matching_temperature": temperature}
    return randomised(NMN(names, neighbourhood_dim=3, beta=0.4, unit_length=unit_length, **temperatures))


@pytest.fixture
def joined():
    """Symmetric, with no self loop. Entity 0 stands alone."""
    upper = (torch.rand(ENTITIES, ENTITIES) < 0.4).triu(1)
    upper[0] = False
    return upper | upper.T


def normalised(joined):
    degree = joined.sum(1).clamp_min(1).double()
    return joined / (degree[:, None] * degree).sqrt()


def adjacency(joined):
    return Adjacency(*joined.nonzero().T.contiguous(), normalised(joined)[joined])


@pytest.mark.parametrize("unit_length", [False, True])
def test_gcn_matches_the_equations(joined, unit_length):
    network = build(unit_length)
    h = F.normalize(network.entities, dim=1)
    for layer in network.layers:
        z = (normalised(joined) @ h @ torch.diag(layer.diagonal)).relu()
        gate = torch.sigmoid(h @ layer.gate.weight.T + layer.gate.bias)
        h = gate * z + (1 - gate) * h
    plain = F.normalize(h, dim=1) if unit_length else h
    assert_same_values_and_gradients(
        network.encode(adjacency(joined)), plain, [network.entities, *network.layers.parameters()]
    )


def test_sampling_weights_match_the_equation(joined):
    network, h = build(temperature=0.1), (torch.randn(ENTITIES, DIM).double() * 0.3).requires_grad_()
    plain = torch.cat([(h[i] @ network.sampler @ h[joined[i]].T / 0.1).softmax(0) for i in range(ENTITIES)])
    assert_same_values_and_gradients(
        network.sampling_weights(h, adjacency(joined)), plain, [h, network.sampler]
    )


def plain_neighbourhood(network, h, sample, entity, other):
    theirs = h[sample.neighbours[other, sample.weights[other] > 0]]
    total = torch.zeros(2 * DIM).double()
    for p, weight in zip(sample.neighbours[entity], sample.weights[entity], strict=True):
        a = (theirs @ h[p] / network.matching_temperature).softmax(0)
        m = a @ (h[p] - theirs) if len(theirs) else h[p]
        matched = torch.cat([h[p], network.beta * m])
        total = total + weight * torch.sigmoid(matched @ network.gate) * matched
    return total @ network.output


@pytest.fixture
def sample():
    """Entity 1 has padding only, and entity 2 the uneven weights of the sampler's loss."""
    weights = (torch.rand(ENTITIES, 3) < 0.7).double()
    weights[:, 0], weights[1], weights[2] = 1, 0, torch.tensor([0.5, 0.3, 0.2])
    return Sample(torch.randint(ENTITIES, (ENTITIES, 3)), weights)


@pytest.mark.parametrize("temperature", [1.0, 0.1])
def test_distance_matches_the_equations(sample, temperature):
    network, h = (
        build(temperature=temperature),
        torch.randn(ENTITIES, DIM, dtype=torch.double, requires_grad=True),
    )
    sources, targets = torch.arange(4)[:, None], torch.arange(4, ENTITIES)

    def distance(i, j):
        g_i, g_j = (
            plain_neighbourhood(network, h, sample, i, j),
            plain_neighbourhood(network, h, sample, j, i),
        )
        return (torch.cat([g_i, h[i]]) - torch.cat([g_j, h[j]])).abs().sum()

    plain = torch.stack([torch.stack([distance(i, j) for j in targets]) for i in range(4)])
    fast = network(h, network.gate_terms(h), (sources, targets), (sample.of(sources), sample.of(targets)))
    assert_same_values_and_gradients(fast.distance, plain, [h, network.gate, network.output])


def test_cross_graph_attention_sums_to_one_and_padding_gets_none(sample):
    network, h = build(), torch.randn(ENTITIES, DIM).double()
    sources, targets = torch.arange(2, 6), torch.arange(6, 10)
    attention = network(
        h, network.gate_terms(h), (sources, targets), (sample.of(sources), sample.of(targets))
    ).source_attention
    torch.testing.assert_close(attention.sum(2), torch.ones(4, 3).double())
    padding = sample.weights[targets] == 0
    assert padding.any()
    assert not (attention * padding[:, None]).any()
