"""What outlives a run: the workspace and the decision log."""
