"""The parts of the Complete page."""
