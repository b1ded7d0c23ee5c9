"""A sparse matrix whose cells are fixed and whose values are learned, times a dense one."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from .ops import rows, segment_starts, weighted_sums


class Pattern:
    """Terms, each at a row and a column. Terms that share a cell are added before the product is taken."""

    def __init__(self, row: Tensor, column: Tensor, shape: tuple[int, int]) -> None:
        self.shape = shape
        cells, self.cell_of = (row * shape[1] + column).unique(return_inverse=True)
        self.row, self.column = cells // shape[1], cells % shape[1]
        self.starts = segment_starts(self.row, shape[0])

    def times(self, values: Tensor, table: Tensor) -> Tensor:
        """Multiply by a table. values: [terms]; table: [columns, width]. Returns [rows, width]."""
        cells = values.new_zeros(len(self.row)).index_add(0, self.cell_of, values)
        product = weighted_sums(table.detach(), self.column, cells, self.starts)
        return _TableGradient.apply(product, table, cells.detach(), self)

    @cached_property
    def by_column(self) -> tuple[Tensor, Tensor, Tensor]:
        """The cells in the order of their columns, those cells' rows, and where each column starts."""
        column, order = self.column.sort(stable=True)
        return order, self.row[order], segment_starts(column, self.shape[1])


class _TableGradient(torch.autograd.Function):
    """Passes a product on, and gives its table a gradient. Torch's own sorts the cells anew at every step."""

    @staticmethod
    def forward(context: Any, product: Tensor, table: Tensor, cells: Tensor, pattern: Pattern) -> Tensor:
        context.cells, context.pattern = cells, pattern
        return product

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        (order, row, starts), gradient = context.pattern.by_column, gradient.contiguous()
        return gradient, weighted_sums(gradient, row, rows(context.cells, order), starts), None, None
