"""The parts of the Entity page."""
