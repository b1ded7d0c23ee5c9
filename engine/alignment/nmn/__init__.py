"""NMN, the paper's network, as it is trained and as it ranks."""
