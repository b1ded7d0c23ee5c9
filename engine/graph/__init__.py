"""A graph in memory: entities with their names, types and attributes, and facts. No file format."""
