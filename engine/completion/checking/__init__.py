"""Telling true facts from false ones."""
