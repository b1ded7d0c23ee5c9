"""Graphs as users have them: reading, naming, splitting and indexing. No tensors here."""
