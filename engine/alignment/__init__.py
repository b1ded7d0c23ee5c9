"""Entity alignment with NMN."""
