"""Reading the files that people have, and writing tables that read back unchanged."""
