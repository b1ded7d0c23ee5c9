"""What a column's heading means, however it is spelt."""

import re
from collections.abc import Sequence
from itertools import product

# Headings, as `key_of` gives them. The likeliest comes first.
ID_HEADINGS = (
    ":id",
    "id",
    "nodeid",
    "identifier",
    "uniqueid",
    "recordid",
    "recid",
    "uid",
    "uuid",
    "iri",
    "uri",
)
NAME_HEADINGS = ("name", "fullname", "displayname", "preflabel", "preferredname", "title", "label")
ROW_NUMBER_HEADINGS = ("", "unnamed0", "index", "indexlevel0", "row", "rowid", "rownumber")
_ENDS = [
    (":startid", ":endid"),
    ("edgesource", "edgetarget"),
    ("head", "tail"),
    ("subject", "object"),
    ("source", "target"),
    ("entity1", "entity2"),
    ("node1", "node2"),
    ("src", "dst"),
    ("from", "to"),
    ("left", "right"),
    ("e1", "e2"),
    ("h", "t"),
    ("s", "o"),
]
# These are the two ends only together, and with nothing added.
_WHOLE_ENDS = [
    *((f"start{word}", f"end{word}") for word in ("id", "node")),
    *((f"{word}{one}", f"{word}{two}") for word in ("id", "uniqueid") for one, two in ("12", "lr", "ab")),
    ("xid", "yid"),
    ("sender", "recipient"),
    ("child", "parent"),
    ("ltableid", "rtableid"),
]
_END_SUFFIXES = ("", "id", "entity", "node", "nodeid", "curie", "iri", "uri", "name", "label")
# Neo4j's import files give a column's part, or its values' type, after a colon.
_NEO4J = re.compile(r"([^:]*):(ID|START_ID|END_ID|TYPE|LABEL|IGNORE)(?:\((.*)\))?(?:\{.*\})?", re.IGNORECASE)
_VALUE_TYPE = re.compile(
    r":(?:string|int|long|short|byte|float|double|bool|boolean|char|(?:local)?(?:date|time|datetime))(?:\[\])?$",
    re.IGNORECASE,
)
_EXPORTED = {"_id": ":id", "_start": ":startid", "_end": ":endid", "_type": ":type", "_labels": ":label"}
_EXPORTED |= {"~id": ":id", "~label": ":label"}  # APOC's, and Gremlin's


def name_of(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def key_of(heading: str) -> str:
    """A heading without case, spacing and punctuation. The parts that Neo4j reserves keep their colon."""
    if found := _NEO4J.fullmatch(heading):
        return f":{name_of(found[2])}"
    return _EXPORTED.get(heading.lower()) or name_of(title_of(heading))


def title_of(heading: str) -> str:
    return _VALUE_TYPE.sub("", heading)


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title_of(heading)).casefold()) or [""]


def id_space_of(heading: str) -> str:
    """Neo4j's `:ID(Person)` counts its ids apart from `:ID(Movie)`'s, so each gets that as a prefix."""
    found = _NEO4J.fullmatch(heading)
    return f"{found[3]}:" if found and found[3] else ""


def paired_ends(keys: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of columns whose headings go together, as subject_id and object_id do. The best is first."""
    named = [(first + end, last + end) for first, last in _ENDS for end in _END_SUFFIXES]
    return [(keys.index(a), keys.index(b)) for a, b in named + _WHOLE_ENDS if a in keys and b in keys]


def single_ends(keys: Sequence[str], side: int) -> list[int]:
    """The columns that could be the first end (side 0) or the second, whatever the other headings are."""
    named = (pair[side] + end for end in _END_SUFFIXES for pair in _ENDS)
    return [keys.index(name) for name in named if name in keys]


def any_ends(keys: Sequence[str]) -> list[tuple[int, int]]:
    return paired_ends(keys) or list(product(single_ends(keys, 0), single_ends(keys, 1)))


def stem_of_end(key: str) -> str:
    """The word that names a fact's end in a heading: `subject` for `subjectid`."""
    return re.sub(rf"(?<=.)(?:{'|'.join(_END_SUFFIXES[1:])})$", "", key)


def position_of(column: str, headings: Sequence[str]) -> int | None:
    """A column as a user names it: by its heading, or by its number from 1, which may be written #3."""
    if numbered := re.fullmatch(r"#(\d+)", column):
        return int(numbered[1]) - 1 if 1 <= int(numbered[1]) <= len(headings) else None
    for form in (str, name_of, key_of, lambda heading: name_of(heading.partition(":")[0])):
        if form(column) and form(column) in (forms := list(map(form, headings))):
            return forms.index(form(column))
    return position_of(f"#{column}", headings) if column.isdecimal() else None
