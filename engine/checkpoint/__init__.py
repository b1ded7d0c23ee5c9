"""The `.lens` file: what it holds, and how an older one is brought up to date."""
