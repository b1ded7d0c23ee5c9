"""The path network: attention that depends on the question, and runs along paths from the asked entity.

The messages are NBFNet's (Zhu et al., 2021) and the gates RED-GNN's (Zhang and Yao, 2022), on a subgraph that
is cut for each question (Zhou et al., 2024). It has no vector for any entity, only what `describe` makes of
one's relations, types and attributes: p_e.

    question   q = q_r + MLP[q_r ‖ p_given], which is the given entity's first message
    state      s_u = ReLU(W norm(Σ messages to u)) ⊙ (1 + tanh(A q))
    gate       α = σ(ask_r · key_k + bias_k + λ_r likeness(given, u) + w · (s_u ⊙ g_k) + γ log fan-out)
    message    m = α s_u ⊙ g_k, to the other end of each of u's facts of relation k
    flow       f = 2α × the walk's chance of the step × the flow that has just reached u
    score      prior(q, p_e) + MLP[Σ messages to e ‖ flows to e ‖ q ‖ p_e], or the prior alone if none came
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .ops import rows
from .sparse import Matrix

KEY_DIM = 16
FAINT = 0.5  # a sum of messages that is smaller than this is not scaled up, so a shut gate stays shut
SMALL_FLOW = 1e-4


class Nodes(NamedTuple):
    """Entities, each within one question's subgraph."""

    question: Tensor
    entity: Tensor  # as a row of the described entities
    inbox: Matrix  # [nodes, messages]


class Step(NamedTuple):
    """One layer's messages. A sender has one for each relation, which goes along all such facts."""

    question: Tensor  # [senders], like the next two
    likeness: Tensor  # to the given entity, by types and attributes
    inbox: Matrix
    sender: Tensor  # [messages], like the rest
    relation: Tensor
    fan_out: Tensor
    chance: Tensor


class Subgraphs(NamedTuple):
    relation: Tensor  # [questions]
    given: Tensor  # [questions]
    features: Matrix  # [entities, features]
    times_an_answer: Tensor  # [questions, entities], logged
    steps: Sequence[Step]
    reached: Nodes


class Scored(NamedTuple):
    scores: Tensor  # [questions, entities]
    question: Tensor  # [questions, dim]
    messages: Sequence[Tensor]  # for each layer, [messages, dim]
    flows: Sequence[Tensor]

    def weights(self) -> list[Tensor]:
        """For each layer, how much each message counts. It reaches a score by its size and by its flow."""
        both = zip(self.messages, self.flows, strict=True)
        return [sent.norm(dim=1) * flow.sum(1).sqrt() for sent, flow in both]


class PathLayer(nn.Module):
    def __init__(self, num_relations: int, dim: int) -> None:
        super().__init__()
        self.relations = nn.Parameter(0.5 * torch.randn(num_relations, dim))
        self.asks = nn.Parameter(0.3 * torch.randn(num_relations, KEY_DIM))
        self.keys = nn.Parameter(0.3 * torch.randn(num_relations, KEY_DIM))
        self.biases = nn.Parameter(torch.zeros(num_relations))
        self.by_likeness = nn.Parameter(torch.ones(num_relations))
        self.by_fan_out, self.by_message = nn.Parameter(torch.tensor([-0.5])), nn.Linear(dim, 1)
        self.update = nn.Linear(dim, dim, bias=False)
        self.by_question = nn.Linear(dim, dim)

    def forward(self, step: Step, received: Tensor, asked: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        """received: [senders, dim]. Returns the messages [messages, dim] and their gates [messages]."""
        owner, mixed = step.question, self.update(received)
        state = (mixed * _scale(mixed)).relu() * rows(1 + self.by_question(question).tanh(), owner)
        sent = rows(state, step.sender) * rows(self.relations, step.relation)
        fit = (rows(self.asks, asked) @ self.keys.T + self.biases).flatten()
        fit = rows(fit, rows(owner, step.sender) * len(self.keys) + step.relation)
        alike = rows(rows(self.by_likeness, asked), owner) * step.likeness
        fit = fit + rows(alike, step.sender) + self.by_message(sent)[:, 0]
        gate = (fit + self.by_fan_out * step.fan_out.log()).sigmoid()
        return sent * gate[:, None], gate


class PathNet(nn.Module):
    def __init__(self, num_relations: int, num_features: int, dim: int, num_layers: int) -> None:
        super().__init__()
        self.questions = nn.Parameter(torch.randn(num_relations, dim))
        self.features, self.profile = nn.Parameter(torch.randn(num_features, dim)), nn.Linear(dim, dim)
        self.of_given = nn.Sequential(nn.Linear(2 * dim, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, dim))
        self.layers = nn.ModuleList(PathLayer(num_relations, dim) for _ in range(num_layers))
        self.wanted = nn.Linear(dim, dim + 1)
        self.by_messages, self.by_numbers = nn.Linear(dim, dim, False), nn.Linear(num_layers + 2, dim, False)
        self.by_question, self.by_entity = nn.Linear(dim, dim), nn.Linear(dim, dim, False)
        self.output = nn.Linear(dim, 1)

    def describe(self, features: Matrix) -> Tensor:
        return self.profile(features.times(self.features).relu())

    def prior(self, question: Tensor, described: Tensor, times_an_answer: Tensor) -> Tensor:
        """[questions, entities]. Untrained, it prefers the relation's frequent answers."""
        wanted = 0.1 * self.wanted(question)
        return wanted[:, 1:] @ described.T + (1 + wanted[:, :1]) * times_an_answer

    def forward(self, graph: Subgraphs) -> Scored:
        described, question = self.describe(graph.features), rows(self.questions, graph.relation)
        question = question + self.of_given(torch.cat([question, rows(described, graph.given)], 1))
        # A flow has a column for each number of steps, so that paths of different lengths are summed apart.
        depth = len(self.layers)
        messages, flows = [question], [F.pad(torch.ones_like(question[:, :1]), (0, depth))]
        for at, (layer, step) in enumerate(zip(self.layers, graph.steps, strict=True)):
            received, arrived = (step.inbox.times(torch.cat(each)) for each in (messages, flows))
            sent, gate = layer(step, received, graph.relation, question)
            flow = 2 * gate * step.chance * rows(arrived[:, at], step.sender)
            messages.append(sent)
            flows.append(F.pad(flow[:, None], (at + 1, depth - at - 1)))

        nodes = graph.reached
        received, arrived = (nodes.inbox.times(torch.cat(each)) for each in (messages, flows))
        place, scale = nodes.question * len(described) + nodes.entity, _scale(received)
        times = rows(graph.times_an_answer.flatten(), place)[:, None]
        numbers = torch.cat([(arrived[:, 1:] / SMALL_FLOW).log1p() / 4, -scale.log(), times / 2], 1)
        hidden = self.by_messages(received * scale) + self.by_numbers(numbers)
        hidden += rows(self.by_question(question), nodes.question)
        hidden += rows(self.by_entity(described), nodes.entity)
        prior = self.prior(question, described, graph.times_an_answer)
        scores = prior.flatten().clone().index_add_(0, place, self.output(hidden.relu())[:, 0]).view_as(prior)
        return Scored(scores, question, messages[1:], flows[1:])


def _scale(vectors: Tensor) -> Tensor:
    return ((vectors * vectors).sum(1, keepdim=True) / vectors.shape[1] + FAINT).rsqrt()
