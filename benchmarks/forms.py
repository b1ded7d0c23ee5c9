"""KBGAT's fast forms against the plain ones, on a graph's real edges and at the paper's widths.

    python -m benchmarks.forms DATA/fb15k-237

Each pair is checked to give the same numbers before it is timed. Then a training step of the default preset
is timed with each hand-tuned kernel replaced by torch's own, and without bfloat16. Run it on an idle
machine.
"""

import statistics
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from unittest.mock import patch

import click
import torch
from torch import Tensor
from torch.nn import functional as F

from linklens.engine.completion.hold_out import ValidationSplit
from linklens.engine.completion.kbgat.encoded import MessageGraph
from linklens.engine.completion.kbgat.settings import PRESETS
from linklens.engine.completion.kbgat.training import KbgatTraining
from linklens.engine.completion.scorer import Training
from linklens.engine.device import available_devices, block_size, describe
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.view import GraphView
from linklens.engine.io.dataset import Dataset
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.nn.convkb import ConvKB
from linklens.engine.nn.convkb_fast import SortedTails, score_tails
from linklens.engine.nn.kbgat import NEGATIVE_SLOPE, AttentionLayer
from linklens.engine.nn.ops import weighted_sums
from linklens.engine.nn.sparse import Pattern
from linklens.engine.training.trainer import Trainer

from .running import seconds_of

PAPER = PRESETS["paper"]
QUERIES, STEPS = 32, 15
FEATURES_PER_CHUNK = 2**21  # the plain form is at its quickest when a chunk stays in the cache


def plain_attention(
    layer: AttentionLayer, entities: Tensor, relations: Tensor, graph: MessageGraph
) -> Tensor:
    """c = W₁[h_i ‖ h_j ‖ g_k] for every edge."""
    columns = (graph.edges.centre, graph.edges.neighbour, graph.edges.relations)
    centre, neighbour, path = map(torch.as_tensor, columns)
    links = F.pad(relations, (0, 0, 1, 0))  # a row of zeros for the second relation of a one-hop edge
    link = links.index_select(0, path[:, 0] + 1) + links.index_select(0, path[:, 1] + 1)
    joined = torch.cat([entities.index_select(0, centre), entities.index_select(0, neighbour), link], 1)
    sums = []
    for project, attend in zip(layer.project.unbind(1), layer.attend, strict=True):
        messages = joined @ project.flatten(0, 1)
        weights = F.leaky_relu(messages @ attend, NEGATIVE_SLOPE).exp()
        alpha = weights / torch.zeros(len(entities)).index_add(0, centre, weights).index_select(0, centre)
        sums.append(torch.zeros(len(entities), len(attend)).index_add(0, centre, alpha[:, None] * messages))
    return torch.cat(sums, 1)


def plain_convkb(decoder: ConvKB, head: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
    scores, output = [], decoder.output.T.flatten()
    for chunk in tails.split(max(1, block_size(tails.device, FEATURES_PER_CHUNK, 2) // len(output))):
        image = torch.stack(torch.broadcast_tensors(head, relation, chunk), -1)[:, None] * decoder.gain
        scores.append(
            F.conv2d(image, decoder.filters[:, None, None], decoder.bias).relu_().flatten(1) @ output
        )
    return torch.cat(scores)


def plain_product(pattern: Pattern, values: Tensor, table: Tensor) -> Tensor:
    cells = values.new_zeros(len(pattern.row)).index_add(0, pattern.cell_of, values)
    return weighted_sums(table, pattern.column, cells, pattern.starts)


PLAIN_KERNELS: dict[str, AbstractContextManager[object]] = {
    "dropout": patch("linklens.engine.nn.kbgat.dropout", F.dropout),
    "sparse product": patch.object(Pattern, "times", plain_product),
    "bfloat16, if the device has it": patch("linklens.engine.training.trainer.has_bfloat16", lambda _: False),
}


def training_step(dataset: Dataset) -> None:
    settings = PRESETS["default"].suited_to(dataset)
    trainer = Trainer(settings, torch.get_default_device(), seed=0)
    view = GraphView.of(dataset.graph_for("kbgat"), Part.TRAIN)
    training = KbgatTraining(Training(view, ValidationSplit(), settings, trainer))

    def step_seconds() -> float:
        return seconds_of(lambda: training.joint_loss(0).backward())

    for kernel, replaced in PLAIN_KERNELS.items():
        plain, fast = [], []
        for _ in range(STEPS):  # in turns, so that the machine's drift falls on both alike
            fast.append(step_seconds())
            with replaced:
                plain.append(step_seconds())
        _show(f"A training step: {kernel}", statistics.median(plain), statistics.median(fast))


def attention(graph: Graph) -> None:
    messages = MessageGraph.of(GraphView.of(graph, Part.TRAIN).index, PAPER, torch.get_default_device())
    layer = AttentionLayer(PAPER.input_dim, PAPER.dim // PAPER.num_heads, PAPER.num_heads, 0, attention=True)
    entities, relations = (torch.randn(size, PAPER.input_dim, requires_grad=True) for size in messages.sizes)
    present = torch.ones(len(messages.edges), dtype=torch.bool)

    def both_ways(result: Tensor) -> Tensor:
        return torch.autograd.grad(result.square().mean(), [entities, relations, *layer.parameters()])[0]

    _compare(
        f"An attention layer, forward and backward, on {len(present):,} edges",
        lambda: both_ways(plain_attention(layer, entities, relations, messages)),
        lambda: both_ways(torch.cat(layer(entities, relations, messages.wiring, present)[0], 1)),
    )


@torch.no_grad()
def all_tails(graph: Graph, num_filters: int) -> None:
    decoder, tails = ConvKB(PAPER.dim, num_filters), F.normalize(torch.randn(len(graph.entities), PAPER.dim))
    heads, relations = F.normalize(torch.randn(2, QUERIES, PAPER.dim), dim=2)
    ordered = SortedTails.of(tails)  # once for a loaded model
    for count in (1, QUERIES):
        _compare(
            f"All tails at {num_filters} filters, for each of {count} asked at once",
            lambda: plain_convkb(decoder, heads[0], relations[0], tails),
            lambda count=count: score_tails(decoder, heads[:count], relations[:count], ordered)[0],  # type: ignore[misc]
            count,
        )


def _compare(what: str, plain: Callable[[], Tensor], fast: Callable[[], Tensor], fast_does: int = 1) -> None:
    expected = plain()
    torch.testing.assert_close(fast(), expected, rtol=0, atol=1e-3 * float(expected.abs().max()))
    _show(what, _median_seconds(plain, 3), _median_seconds(fast, 9) / fast_does)


def _show(what: str, slow: float, quick: float) -> None:
    click.echo(f"| {what} | {1000 * slow:,.0f} ms | {1000 * quick:,.1f} ms | {slow / quick:.3g}× |")


def _median_seconds(work: Callable[[], Tensor], repeats: int) -> float:
    return statistics.median(seconds_of(work) for _ in range(repeats))


def on_every_device(data: Path) -> None:
    dataset = read_dataset(Sources.of([data]))
    graph = dataset.graph_for("kbgat")
    for name in available_devices():
        torch.manual_seed(0)
        with torch.device(name) as device:
            click.echo(f"{describe(device)}: plain, fast, ratio")
            attention(graph)
            for num_filters in (50, 500):
                all_tails(graph, num_filters)
            training_step(dataset)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    on_every_device(data)


if __name__ == "__main__":
    main()
