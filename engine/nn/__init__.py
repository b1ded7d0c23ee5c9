"""The papers' networks: tensors in, tensors out."""
