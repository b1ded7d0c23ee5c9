"""A sparse matrix whose cells are fixed and whose values are learned, times a dense one."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from .ops import segment_starts, weighted_sums


class Pattern:
    """Terms, each at a row and a column. Terms that share a cell are added before the product is taken."""

    def __init__(self, row: Tensor, column: Tensor, shape: tuple[int, int]) -> None:
        self.shape = shape
        cells, self.cell_of = (row * shape[1] + column).unique(return_inverse=True)
        self.row, self.column = cells // shape[1], cells % shape[1]
        self.starts = segment_starts(self.row, shape[0])

    def times(self, values: Tensor, table: Tensor) -> Tensor:
        """values: [terms]; table: [columns, width]. Returns [rows, width]."""
        return _Product.apply(values.new_zeros(len(self.row)).index_add(0, self.cell_of, values), table, self)

    @cached_property
    def by_column(self) -> tuple[Tensor, Tensor, Tensor]:
        """The cells in the order of their columns, those cells' rows, and where each column starts."""
        column, order = self.column.sort(stable=True)
        return order, self.row[order], segment_starts(column, self.shape[1])


class _Product(torch.autograd.Function):
    """`embedding_bag`'s own backward pass sorts the cells at every step. This one sorts them once."""

    @staticmethod
    def forward(context: Any, values: Tensor, table: Tensor, pattern: Pattern) -> Tensor:
        context.save_for_backward(values, table)
        context.pattern = pattern
        return weighted_sums(table.detach(), pattern.column, values.detach(), pattern.starts)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, None]:
        (values, table), pattern, gradient = context.saved_tensors, context.pattern, gradient.contiguous()
        order, row, starts = pattern.by_column
        for_values = None
        if context.needs_input_grad[0]:
            # For each cell, its row of the gradient · its row of the table.
            for_values = torch.ops.aten._embedding_bag_per_sample_weights_backward(
                gradient, table, pattern.column, pattern.starts, pattern.row, mode=0
            )
        return for_values, weighted_sums(gradient, row, values.detach().index_select(0, order), starts), None
