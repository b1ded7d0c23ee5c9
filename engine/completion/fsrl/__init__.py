"""FSRL, trained on episodes and taught by reference pairs."""
