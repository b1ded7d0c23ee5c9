"""The chance that a suggestion is a held-out fact, from its score and from what is known of its question."""
