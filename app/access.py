"""What the server allows. The command line passes it on in the environment, where a host sets it too."""

import os

PASSWORD, PUBLIC_HOST, READ_ONLY = "LINKLENS_PASSWORD", "LINKLENS_PUBLIC_HOST", "LINKLENS_READ_ONLY"


def is_read_only() -> bool:
    return os.environ.get(READ_ONLY) == "1"


def password() -> str:
    return os.environ.get(PASSWORD, "")
