"""KBGAT, trained on a graph and read by two decoders."""
