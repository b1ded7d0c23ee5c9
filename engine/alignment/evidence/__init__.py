"""The plain evidence for a match: names, neighbours and types."""
