"""The plain embedding models that give KBGAT (TransE) and FSRL (ComplEx) their starting vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .ops import product, rows


class Embeddings(nn.Module):
    """Scores a fact as the dot product of a query, made from head and relation, with a key for the tail."""

    def __init__(self, num_entities: int, num_relations: int, dim: int) -> None:
        super().__init__()
        self.entities = nn.Parameter(torch.randn(num_entities, dim) * 0.1)
        self.relations = nn.Parameter(torch.randn(num_relations, dim) * 0.1)

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        raise NotImplementedError

    def key(self, tail: Tensor) -> Tensor:
        return tail

    def penalty(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        return head.new_zeros(())

    def forward(self, facts: Tensor, negatives: Tensor) -> Tensor:
        """The softmax loss of each fact's tail against shared negatives. facts: [batch, 3]."""
        count = len(facts)
        # One lookup, because each makes a gradient the size of the whole table.
        vectors = rows(self.entities, torch.cat([facts[:, 0], facts[:, 2], negatives]))
        head, tail, others = vectors.split([count, count, len(negatives)])
        relation = rows(self.relations, facts[:, 1])
        query = self.query(head, relation)
        own = (query * self.key(tail)).sum(1, keepdim=True)
        scores = torch.cat([own, query @ self.key(others).T], 1)
        return -scores.log_softmax(1)[:, 0].mean() + self.penalty(head, relation, tail)


class TransE(Embeddings):
    """Bordes et al., 2013. On unit-length entities, ranking by −‖h + r − t‖₂ is ranking by (h + r) · t."""

    SHARPNESS = 8.0

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return self.SHARPNESS * (F.normalize(head, dim=1) + relation)

    def key(self, tail: Tensor) -> Tensor:
        return F.normalize(tail, dim=1)


class ComplEx(Embeddings):
    """Trouillon et al., 2016: Re⟨h, r, conj(t)⟩. A vector is its real half, then its imaginary half."""

    PENALTY = 0.07

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return complex_product(head, relation)

    def penalty(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        return self.PENALTY * torch.cat([head, relation, tail]).abs().pow(3).sum() / len(head)


class ComplExDecoder(nn.Module):
    """ComplEx's score on an encoder's output, which it first maps to a basis of its own."""

    def __init__(self, num_relations: int, dim: int) -> None:
        super().__init__()
        self.relations = nn.Parameter(torch.randn(num_relations, dim) * 0.3)
        self.basis = nn.Parameter(torch.eye(dim))
        self.gain = 2 * dim**0.5

    def forward(self, head: Tensor, relation: Tensor) -> Tensor:
        """The vector whose dot product with a tail is the score. head: [batch, dim]; relation: numbers."""
        turned = complex_product(product(head, self.basis), rows(self.relations, relation))
        return self.gain * product(turned, self.basis.T)


def complex_product(left: Tensor, right: Tensor, conjugate_left: bool = False) -> Tensor:
    (a, b), (c, d) = left.chunk(2, -1), right.chunk(2, -1)
    b = -b if conjugate_left else b
    return torch.cat([a * c - b * d, a * d + b * c], -1)
