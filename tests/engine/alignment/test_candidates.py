import pytest
import torch
from torch.nn import functional as F

from linklens.engine.alignment import candidates

COUNT = 1000


@pytest.mark.skipif(not candidates.HAS_INDEX, reason="the index is used on Linux alone")
@pytest.mark.parametrize("dim", [95, 96])
def test_the_index_finds_the_partners_and_gives_exact_products(monkeypatch, dim):
    ours = torch.randn(COUNT, dim)
    vectors = F.normalize(torch.cat([ours, ours + 0.7 * torch.randn(COUNT, dim)]))
    given, among = torch.arange(2 * COUNT).chunk(2)
    is_barred = among % 5 == 0
    handicap = F.pad(2.0 * is_barred, (COUNT, 0))
    monkeypatch.setattr(candidates, "EXACT_UP_TO", 0)
    monkeypatch.delattr(candidates, "_exactly")

    found, products = candidates.nearest(vectors, given, among, 10, handicap)
    assert (found[:, 0] == among)[~is_barred].float().mean() > 0.99
    assert not handicap[found].any()
    torch.testing.assert_close(products, (vectors[given, None] * vectors[found]).sum(2))
    assert (products.diff() <= 0).all()
    assert candidates.nearest(vectors, given, among, 10, handicap)[0].equal(found)
