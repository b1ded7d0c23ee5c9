import pytest
import torch
from agreement import assert_same_values_and_gradients, randomised
from torch import nn
from torch.nn import functional as F

from linklens.engine.nn.fsrl import FSRL, Modules, Neighbourhoods, PairEncoder

ENTITIES, DIM, WIDTH = 12, 4, 8


def build(own_vector=True, **modules):
    network = randomised(
        FSRL(ENTITIES, 5, dim=DIM, dropout=0.5, own_vector=own_vector, modules=Modules(**modules))
    )
    network.neighbours.entity_vectors.normal_()
    network.neighbours.relation_vectors.normal_()
    return network


@pytest.fixture
def around():
    """Entity 0 has no neighbours at all."""
    present = torch.rand(ENTITIES, 4) < 0.7
    present[0], present[1:, 0] = False, True
    return Neighbourhoods(
        torch.arange(ENTITIES),
        torch.randint(5, (ENTITIES, 4)),
        torch.randint(ENTITIES, (ENTITIES, 4)),
        present,
    )


def plain_attention(logit, items):
    if logit is None:
        return torch.ones(len(items)).double() / len(items)
    w, _, u, _ = logit
    return torch.stack([u.weight[0] @ torch.tanh(w.weight @ item + w.bias) for item in items]).softmax(0)


def plain_entity(encoder, around, h):
    kept = around.present[h]
    e_r, e_t = (
        encoder.relation_vectors[around.relations[h, kept]],
        encoder.entity_vectors[around.neighbours[h, kept]],
    )
    alpha = plain_attention(encoder.logit, torch.cat([e_r, e_t], 1)) if kept.any() else e_t[:, 0]
    if encoder.own is None:
        return torch.tanh(alpha @ e_t)
    return torch.tanh(alpha @ e_t + torch.cat([encoder.entity_vectors[h], alpha @ e_r]) @ encoder.own)


def plain_pair(network, around, h, t):
    x = torch.cat([plain_entity(network.neighbours, around, h), plain_entity(network.neighbours, around, t)])
    block = network.pairs
    return block.norm(x + block.contract(block.expand(x).relu()))


def plain_set(aggregator, pairs):
    reconstruction = torch.zeros(()).double()
    if aggregator.encoder is None:
        return torch.stack(pairs).mean(0), reconstruction
    state, m = (torch.zeros(WIDTH).double(),) * 2, []
    for pair in pairs:
        state = aggregator.encoder(pair, state)
        m.append(state[0])
    for pair in reversed(pairs) if aggregator.decoder else ():
        state = aggregator.decoder(state[0], state)
        reconstruction += (state[0] - pair).square().sum()
    hidden = torch.stack(m) + torch.stack(pairs)
    return plain_attention(aggregator.logit, hidden) @ hidden, reconstruction


def plain_score(matcher, query, s):
    """With the paper's full-width cell, whose unread half holds noise."""
    if matcher is None:
        return query @ s

    def widened(half):
        gates = half.unflatten(0, (4, WIDTH))
        return torch.cat([gates, torch.randn_like(gates)], 1).flatten(0, 1)

    weights = {
        "weight_ih": widened(matcher.from_query.weight),
        "weight_hh": widened(torch.cat([matcher.from_state.weight, matcher.from_summary.weight], 1)),
        "bias_ih": widened(matcher.from_query.bias),
        "bias_hh": torch.zeros(8 * WIDTH).double(),
    }
    state = c = torch.zeros(2 * WIDTH).double()
    for _ in range(matcher.steps):
        output, c = torch.func.functional_call(nn.LSTMCell(WIDTH, 2 * WIDTH), weights, (query, (state, c)))
        g = output[:WIDTH] + query
        state = torch.cat([g, s])
    return g @ s


ABLATIONS = [
    ({"neighbour_attention": False}, {"neighbours.logit"}),
    ({"autoencoder": False}, {"aggregator.encoder", "aggregator.decoder", "aggregator.logit"}),
    ({"reference_attention": False}, {"aggregator.logit"}),
    ({"decoder": False}, {"aggregator.decoder"}),
    ({"matching_steps": 0}, {"matcher.from_query", "matcher.from_state", "matcher.from_summary"}),
]


@pytest.mark.parametrize(("change", "gone"), ABLATIONS)
def test_an_ablation_takes_out_its_module_alone(change, gone):
    whole, ablated = (
        {".".join(key.split(".")[:2]) for key in n.state_dict()} for n in (build(), build(**change))
    )
    assert whole - ablated == gone


@pytest.mark.parametrize(
    ("changes", "shots"),
    [({}, 3), ({"own_vector": False}, 2), ({"matching_steps": 3}, 20), *((c, 3) for c, _ in ABLATIONS)],
)
def test_fsrl_matches_the_equations(around, changes, shots):
    network = build(**changes)
    references = torch.randint(ENTITIES, (shots, 2))
    s, reconstruction = plain_set(
        network.aggregator, [plain_pair(network, around, h, t) for h, t in references]
    )
    plain = [
        plain_score(network.matcher, plain_pair(network, around, h, t), s)
        for h in (0, 1)
        for t in range(ENTITIES)
    ]

    encoded, _ = network.neighbours(around)
    summary = network.summarise(encoded[references])
    fast = torch.cat([network(encoded[:2, None], encoded, summary).flatten(), summary.reconstruction[None]])

    assert_same_values_and_gradients(fast, torch.stack([*plain, reconstruction]), list(network.parameters()))


def test_attention_sums_to_one_and_padding_gets_none(around):
    _, attention = build().neighbours(around)
    torch.testing.assert_close(attention.sum(1), around.present.any(1).double())
    assert not attention[~around.present].any()


def test_references_are_weighed_against_each_other():
    weights = build().summarise(F.normalize(torch.randn(4, 2, DIM).double(), dim=2)).weights
    assert weights.sum().item() == pytest.approx(1)
    assert len(weights.unique()) == 4


def test_the_pair_block_can_start_from_the_agreement_of_head_and_tail():
    block, (h, t) = PairEncoder(WIDTH), torch.randn(2, 5, DIM)
    block.start_from_agreement()
    expected = torch.cat([((h + t).abs() - (h - t).abs()) / 4, t], 1)
    torch.testing.assert_close(block(h, t), F.layer_norm(expected, [WIDTH]))
