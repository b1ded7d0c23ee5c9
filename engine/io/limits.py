"""How large an input may be. Past these, reading would take the machine's memory before it failed."""

from ..errors import LinkLensError

MEGABYTE = 2**20
FILE_BYTES = 2048 * MEGABYTE  # the app's maxUploadSize says the same
UNPACKED_BYTES = 2048 * MEGABYTE  # of a gzip file, of a file in a zip, or of a whole workbook
LINES = 30_000_000
LINE_LENGTH = 100_000  # below the csv module's own limit on a field
ARCHIVE_FILES = 10_000
ENTITIES = 10_000_000
NESTING = 100  # of JSON-LD objects or quoted triples: far deeper, the parser would crash the process
XML_GROWTH = 10  # how many times its own size a file may reach by expanding XML entities
XML_ALWAYS_ALLOWED = 64 * MEGABYTE
_REMEDY = "Use a part of the data."


def require_bytes(what: object, size: int, limit: int) -> None:
    if size > limit:
        raise LinkLensError(f"{what} is larger than the limit of {limit / MEGABYTE:,.0f} MB.", _REMEDY)


def require_unpacked(file: object, size: int) -> None:
    require_bytes(f"{file}, unpacked,", size, UNPACKED_BYTES)


def require_count(what: object, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise LinkLensError(f"{what} has more {things} than the limit of {limit:,}.", _REMEDY)


def line_too_long(file: object, line: int) -> LinkLensError:
    return LinkLensError(
        f"Line {line:,} of {file} is longer than the limit of {LINE_LENGTH:,} characters.",
        "Give each fact a line of its own.",
    )
