"""The demo: a world graph, three trained checkpoints, and the script that rebuilds them."""
