"""The exception that stands for a user's mistake, worded for the command line and for a page.

An error has a cause and a remedy. A page has no flags, commands or Ctrl-C, so a sentence that names one also
says how it reads on a page:

    raise LinkLensError("The graph has no facts.", "Check the file.")
    raise LinkLensError("Line 3 is empty.", flagged("Give the header's line.", "--header"))
    raise LinkLensError("The saved step is damaged.", Message("Leave --resume out.", page="Train anew."))
    raise UsageError("--shots applies to FSRL alone. Leave it out.")  # no page can make this mistake

`str(error)` is the command line's wording, and `for_page(error)` is the page's. Notes and progress lines take
a `Message` in the same way.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self


class Message(str):
    """Text as the command line shows it, which also holds the wording for a page.

    Joining with `+` keeps both wordings. An f-string or `str.join` keeps only the command line's.
    """

    page: str

    def __new__(cls, command_line: str, page: str = "") -> Self:
        message = super().__new__(cls, command_line)
        message.page = page
        return message

    def __add__(self, other: str) -> "Message":
        return Message(f"{self}{other}", self.page + for_page(other))

    def __radd__(self, other: str) -> "Message":
        return Message(f"{other}{self}", for_page(other) + self.page)


class LinkLensError(Exception):
    """Something the user can put right. Its text is one line: the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        self.cause, self.remedy = cause, remedy
        self.message = cause + " " + remedy if remedy else cause
        super().__init__(str(self.message))


class UsageError(LinkLensError):
    """Arguments that do not go together, which only a command or a program can give."""

    def __init__(self, line: str) -> None:
        super().__init__(Message(line, page="These choices do not go together. Change one of them."))


def flagged(sentence: str, flag: str) -> Message:
    """Name the flag that does what the sentence says: "Choose one." becomes "Choose one (--id)."."""
    words = sentence.removesuffix(".")
    return Message(f"{words} ({flag}){sentence[len(words) :]}", page=sentence)


def for_page(said: str | LinkLensError) -> str:
    text = said.message if isinstance(said, LinkLensError) else said
    return text.page if isinstance(text, Message) else text


def require_at_least(name: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        option = Message(f"--{name}", page=f"The setting {name!r}")
        raise LinkLensError(option + f" cannot be {value}.", f"Give {least} or more.")


@contextmanager
def memory_reported(remedy: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # torch raises a plain RuntimeError, in words that depend on the device.
        signs = ("can't allocate memory", "out of memory", "not enough memory", "bad_alloc")
        if isinstance(error, MemoryError) or any(sign in str(error) for sign in signs):
            raise LinkLensError(
                "There is too little memory.", remedy + ", or close other programs."
            ) from error
        raise
