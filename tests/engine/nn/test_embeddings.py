import torch
from torch.nn import functional as F

from linklens.engine.nn.embeddings import ComplEx, TransE


def test_complex_scores_the_real_part_of_the_trilinear_product():
    model, (h, r, t) = ComplEx(1, 1, 6), torch.randn(3, 5, 6)
    plain = (
        torch.complex(*h.chunk(2, 1)) * torch.complex(*r.chunk(2, 1)) * torch.complex(*t.chunk(2, 1)).conj()
    )
    torch.testing.assert_close((model.query(h, r) * model.key(t)).sum(1), plain.real.sum(1))


def test_transe_ranks_tails_by_their_distance_from_head_plus_relation():
    model, (h, r), tails = TransE(1, 1, 6), torch.randn(2, 1, 6), torch.randn(20, 6)
    distance = (F.normalize(h) + r - F.normalize(tails)).norm(dim=1)
    assert torch.equal((model.key(tails) @ model.query(h, r)[0]).argsort(descending=True), distance.argsort())
