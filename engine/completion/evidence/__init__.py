"""Plain evidence for a relation, from example pairs: the paths that join them, and what they are like."""
