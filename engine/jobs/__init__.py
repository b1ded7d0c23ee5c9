"""Training in a process of its own, which outlives the page and the server that started it."""
