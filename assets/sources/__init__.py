"""Builds the demo graphs from Unicode CLDR and The World Factbook."""
