from types import SimpleNamespace

import pytest
import torch
from agreement import assert_same_values_and_gradients, randomised
from torch.nn import functional as F

from linklens.engine.nn.convkb import ConvKB
from linklens.engine.nn.convkb_fast import SortedTails, Span, at_knots, score_tails
from linklens.engine.nn.kbgat import KBGAT, Wiring
from linklens.engine.nn.ops import dropout

ENTITIES, RELATIONS, EDGES = 9, 4, 40


@pytest.fixture
def edges():
    """One- and two-hop edges, some hidden. The last entity receives none."""
    relations = torch.randint(RELATIONS, (EDGES, 2))
    relations[::2, 1] = -1
    centre = torch.randint(ENTITIES - 1, (EDGES,)).sort().values
    neighbour, present = torch.randint(ENTITIES, (EDGES,)), (torch.rand(EDGES) < 0.8) & (centre > 0)
    wiring = Wiring(centre, neighbour, relations, ENTITIES, RELATIONS)
    return SimpleNamespace(
        centre=centre, neighbour=neighbour, relations=relations, present=present, wiring=wiring
    )


def build(**options):
    sizes = {"input_dim": 5, "dim": 6, "num_heads": 2, "num_filters": 3}
    return KBGAT(ENTITIES, RELATIONS, **sizes, dropout=0.3, input_dropout=0.3, **options)


@pytest.fixture
def network():
    return randomised(build())


def attention_of(encoding):
    """[edges, layers, num_heads]"""
    return torch.stack([torch.stack(heads, 1) for heads in encoding.attention], 1)


def plain_layer(layer, h, g, edges):
    """c = W₁[h_i ‖ h_j ‖ g_k], α = softmax(LeakyReLU(w₂ · c)), Σ α c: one edge at a time."""
    by_head, attention = [], torch.zeros(EDGES, len(layer.attend), dtype=h.dtype)
    for head, w2 in enumerate(layer.attend):
        w1 = torch.cat(list(layer.project[:, head])).T
        sums = []
        for i in range(ENTITIES):
            own = [e for e in range(EDGES) if edges.centre[e] == i and edges.present[e]]
            if not own:
                sums.append(torch.zeros(len(w1), dtype=h.dtype))
                continue
            paths = [sum(g[k] for k in edges.relations[e] if k >= 0) for e in own]
            c = torch.stack(
                [
                    w1 @ torch.cat([h[i], h[edges.neighbour[e]], path])
                    for e, path in zip(own, paths, strict=True)
                ]
            )
            alpha = F.leaky_relu(c @ w2, 0.2).softmax(0)
            attention[own, head] = alpha.detach()
            sums.append(alpha @ c)
        by_head.append(torch.stack(sums))
    return by_head, attention


def plain_convkb(decoder, h, g, t):
    image = torch.stack([h, g, t], -1)[:, None] * decoder.gain
    features = F.conv2d(image, decoder.filters[:, None, None], decoder.bias).relu()
    return features.flatten(1) @ decoder.output.T.flatten()


def test_encoder_matches_the_equations(network, edges):
    h, g = F.normalize(network.entities, dim=1), network.relations
    first, first_attention = plain_layer(network.first, h, g, edges)
    second, second_attention = plain_layer(
        network.second, F.elu(torch.cat(first, 1)), g @ network.relation_map, edges
    )
    plain = F.normalize(h @ network.residual + F.elu(torch.stack(second).mean(0)), dim=1)

    encoding = network(edges.wiring, edges.present)

    weights = [weight for name, weight in network.named_parameters() if not name.startswith("decoder")]
    assert_same_values_and_gradients(encoding.entities, plain, weights)
    torch.testing.assert_close(attention_of(encoding), torch.stack([first_attention, second_attention], 1))


def test_attention_sums_to_one_and_hidden_edges_get_none(network, edges):
    attention = attention_of(network(edges.wiring, edges.present))
    totals = torch.zeros(ENTITIES, 2, 2).double().index_add(0, edges.centre, attention)
    receivers = edges.centre[edges.present].unique()
    torch.testing.assert_close(totals[receivers], torch.ones_like(totals[receivers]))
    assert not attention[~edges.present].any()


def test_without_attention_an_entitys_edges_weigh_the_same(edges):
    attention = attention_of(build(attention=False).eval()(edges.wiring, edges.present))
    degree = torch.bincount(edges.centre[edges.present], minlength=ENTITIES).clamp_min(1)
    torch.testing.assert_close(
        attention, (edges.present / degree[edges.centre])[:, None, None].expand(-1, 2, 2)
    )


@pytest.mark.parametrize("edge_relations", [False, True])
def test_only_edge_relations_let_an_edges_relation_count(edges, edge_relations):
    network = randomised(build(edge_relations=edge_relations))
    relabelled = Wiring(edges.centre, edges.neighbour, edges.relations.clamp_max(0), ENTITIES, RELATIONS)
    before, after = (network(wiring, edges.present).entities for wiring in (edges.wiring, relabelled))
    assert torch.allclose(before, after) != edge_relations


def test_dropout_drops_its_share_and_keeps_the_mean():
    thinned = dropout(torch.ones(300, 333), 0.3, training=True)
    assert (thinned == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert thinned.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("num_filters", [2, 7, 50])
def test_both_convkb_forms_match_a_convolution(num_filters):
    decoder = randomised(ConvKB(6, num_filters))
    h, g, tails = (torch.randn(rows, 6, dtype=torch.double, requires_grad=True) for rows in (4, 4, 61))
    plain = torch.stack([plain_convkb(decoder, h, g, tail.expand(4, -1)) for tail in tails], 1)
    inputs = [h, g, tails, *decoder.parameters()]

    for asked in (slice(None), slice(1)):  # a lone query has a form of its own
        scores = score_tails(decoder, h[asked], g[asked], SortedTails.of(tails))
        torch.testing.assert_close(scores, plain[asked])
    assert_same_values_and_gradients(decoder(h[:, None], g[:, None], tails), plain, inputs)


def test_trainings_knots_are_exact_in_value_and_gradient():
    decoder, entities = randomised(ConvKB(6, 7)), torch.randn(30, 6).double()
    h, g = (torch.randn(4, 6, dtype=torch.double, requires_grad=True) for _ in range(2))
    knots = at_knots(decoder, h, g, Span.of(entities), 5)
    tails = knots.low + knots.spacing * torch.randint(5, (11, 6))
    exact, inputs = decoder(h[:, None], g[:, None], tails), [h, g, *decoder.parameters()]
    assert_same_values_and_gradients(knots.score_shared(tails), exact, inputs)
    assert_same_values_and_gradients(knots.score_own(tails.expand(4, -1, -1)), exact, inputs)


def test_between_knots_both_readings_agree_and_more_knots_come_closer():
    decoder, (h, g) = randomised(ConvKB(6, 7)), torch.randn(2, 4, 6).double()
    entities = torch.randn(30, 6).double()
    inside = (entities * 0.9).requires_grad_()
    errors = []
    for count in (5, 50):
        knots = at_knots(decoder, h, g, Span.of(entities), count)
        scores = knots.score_shared(inside)
        assert_same_values_and_gradients(scores, knots.score_own(inside.expand(4, -1, -1)), [inside])
        errors.append((scores - decoder(h[:, None], g[:, None], inside)).abs().mean())
    assert errors[1] < errors[0] / 20


def test_scoring_all_tails_copes_with_a_flat_filter_and_equal_values():
    decoder = randomised(ConvKB(6, 4))
    decoder.filters.data[2, 2] = 0
    h, g, tails = torch.randn(3, 5, 6).double()
    tails[3] = tails[0]
    plain, ordered = decoder(h[:, None], g[:, None], tails), SortedTails.of(tails)
    for count in (1, 5):
        torch.testing.assert_close(score_tails(decoder, h[:count], g[:count], ordered), plain[:count])
