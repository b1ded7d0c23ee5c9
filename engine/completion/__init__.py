"""Completion: a query names a relation, or gives examples of one, and scorers rank its answers."""
