"""The one exception that stands for a user's mistake, and the commonest check for one."""


class LinkLensError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


def require_at_least(name: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise LinkLensError(f"--{name} cannot be {value}. Give {least} or more.")
