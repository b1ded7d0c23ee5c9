"""A sparse matrix times a dense one, with a quick gradient for the dense one."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import torch
from scipy import sparse
from torch import Tensor

from ..device import upload
from .ops import rows, segment_starts, segment_sums, weighted_sums


class Matrix:
    """One whose values are given."""

    def __init__(self, values: sparse.csr_array, device: torch.device) -> None:
        self.values, self.device = values, device

    def times(self, table: Tensor) -> Tensor:
        """table: [columns, width]. Returns [rows, width]."""
        product = self._product(self.values, table.detach())
        return _TableGradient.apply(product, table, lambda later: self._product(self._by_column, later))

    @cached_property
    def _by_column(self) -> sparse.csr_array:
        return self.values.T.tocsr()

    def _product(self, matrix: sparse.csr_array, table: Tensor) -> Tensor:
        parts = matrix.indices, matrix.data, matrix.indptr[:-1]
        return weighted_sums(table, *(upload(part, self.device) for part in parts))


class Pattern:
    """One whose values are learned. Its terms each have a cell, and those that share one are added first."""

    def __init__(self, row: Tensor, column: Tensor, shape: tuple[int, int]) -> None:
        self.shape = shape
        keys = row * shape[1] + column
        found = (keys if keys.is_cuda else keys.cpu()).unique(return_inverse=True)  # MPS errs above 2²⁴
        cells, cell_of = (part.to(keys.device) for part in found)
        # In 32 bits, since these are the longest tables that a training keeps.
        self.cell_of, self.row, self.column = (
            cell_of.int(),
            (cells // shape[1]).int(),
            (cells % shape[1]).int(),
        )
        self.starts = segment_starts(self.row, shape[0]).int()

    def times(self, values: Tensor, table: Tensor) -> Tensor:
        """Multiply by a table. values: [terms]; table: [columns, width]. Returns [rows, width]."""
        cells = segment_sums(values, self.cell_of, len(self.row))
        product = weighted_sums(table.detach(), self.column, cells, self.starts)
        return _TableGradient.apply(product, table, partial(self._transposed_times, cells.detach()))

    def _transposed_times(self, cells: Tensor, gradient: Tensor) -> Tensor:
        order, row, starts = self.by_column
        return weighted_sums(gradient, row, rows(cells, order), starts)

    @cached_property
    def by_column(self) -> tuple[Tensor, Tensor, Tensor]:
        """The cells in the order of their columns, those cells' rows, and where each column starts."""
        column, order = self.column.sort(stable=True)
        return order.int(), self.row[order], segment_starts(column, self.shape[1]).int()


class _TableGradient(torch.autograd.Function):
    """Passes a product on, and gives its table a gradient. Torch's own sorts the cells anew at every step."""

    @staticmethod
    def forward(context: Any, product: Tensor, table: Tensor, back: Callable[[Tensor], Tensor]) -> Tensor:
        context.back = back
        return product

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        gradient = gradient.contiguous()
        return gradient, context.back(gradient), None
