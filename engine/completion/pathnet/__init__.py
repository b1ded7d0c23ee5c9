"""The path network as a scorer: its subgraphs, its training and its attention."""
