"""Few-shot completion with FSRL."""
