"""Graphs drawn at fixed positions, in the page and in files."""
