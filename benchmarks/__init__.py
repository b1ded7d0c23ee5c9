"""Measurements of quality, time and memory. No test depends on them."""
