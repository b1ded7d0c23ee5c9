"""The entities that a training answer must beat: a sample that its group shares, and those near its fact."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...nn.kbgat import Wiring
from ...nn.ops import answer_loss, segment_starts
from ..known import KnownFacts

QUERIES_PER_SAMPLE = 4096
LEFT_OUT = -1e4


class Negatives(NamedTuple):
    own: Tensor  # [queries, columns]: the answer, then the entities near its fact
    own_left_out: Tensor  # [queries, columns]: right answers and repeats
    shared: Tensor  # [sample]
    # Each [queries, places]: columns, and which of them are right answers or among `own`. The rest is
    # padding.
    shared_left_out: tuple[Tensor, Tensor]
    shared_stands_for: float  # the entities for each one that is sampled


class NegativeSampler:
    """On a large graph a sample rarely holds the near entities, which are the ones taken for the answer."""

    def __init__(self, wiring: Wiring, known: KnownFacts, sample_size: int, near: int) -> None:
        self.known, self.neighbour = known, wiring.neighbour
        self.runs = math.ceil(known.num_entities / sample_size)
        self.most_known = known.most_within(math.ceil(known.num_entities / self.runs))
        self.starts = segment_starts(wiring.centre, known.num_entities + 1)
        self.turns = torch.arange(near if self.runs > 1 else 0, device=wiring.centre.device)

    def draw_in_groups(self, queries: Tensor, turn: int) -> list[Negatives]:
        """With one sample for a large graph's whole batch, most entities would never be a negative."""
        groups = queries.tensor_split(max(1, round(len(queries) / QUERIES_PER_SAMPLE)))
        return [self.draw(group, turn * len(groups) + at) for at, group in enumerate(groups)]

    def draw(self, queries: Tensor, number: int) -> Negatives:
        """queries: [queries, 3]. number: of the samples drawn before."""
        given, relation, answer = queries.T
        # Entities are numbered at random, so a run of numbers is a sample. The runs take turns.
        count, turn = self.known.num_entities, number % self.runs
        run = range(turn * count // self.runs, (turn + 1) * count // self.runs)
        near = torch.cat([given[:, None], self._neighbours(given), self._neighbours(answer)], 1).sort().values
        repeats = F.pad(near[:, 1:] == near[:, :-1], (1, 0))
        left_out = repeats | self.known.hold(given[:, None], relation[:, None], near)
        known, is_known = self.known.first_from(given, relation, run.start, self.most_known)
        columns = torch.cat([known, near], 1) - run.start
        in_run = (columns >= 0) & (columns < len(run)) & F.pad(is_known, (0, near.shape[1]), value=True)
        return Negatives(
            torch.cat([answer[:, None], near], 1),
            F.pad(left_out, (1, 0)),
            torch.arange(run.start, run.stop, device=given.device),
            (columns * in_run, in_run),
            self.runs,
        )

    def _neighbours(self, entities: Tensor) -> Tensor:
        """[entities, near]: one or two hops away, evenly spread over each one's edges."""
        start = self.starts[entities, None]
        degree = self.starts[entities[:, None] + 1] - start
        shift = torch.rand(degree.shape, device=entities.device)
        return self.neighbour[start + ((self.turns + shift) / len(self.turns) * degree).long() % degree]


def softmax_loss(own: Tensor, shared: Tensor, negatives: Negatives, is_right: Tensor) -> Tensor:
    """own, shared: the scores of those two groups of negatives. This overwrites `shared`."""
    columns, left_out = negatives.shared_left_out
    shared = shared.to(own.dtype).scatter_add_(1, columns, left_out.to(own.dtype) * LEFT_OUT)
    sampled = shared.logsumexp(1, keepdim=True) + math.log(negatives.shared_stands_for)
    scores = torch.cat([own.masked_fill(negatives.own_left_out, LEFT_OUT), sampled], 1)
    return answer_loss(scores, torch.zeros_like(negatives.own[:, 0]), is_right)
