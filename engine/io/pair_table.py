"""A table of pairs or of decisions on them. SSSOM is such a table, under some lines of YAML."""

import csv
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd
import yaml

from ..errors import LinkLensError
from ..graph.attributes import TEXT
from ..graph.decision import JUSTIFICATIONS, NO_TERM, Method, Verdict
from ..graph.vocabulary import fold
from . import pair_columns
from .claims import Claim, Lines, PassedOver, Unusable, claim, verdict_of
from .export import unguarded
from .grid import Grid
from .headings import key_of
from .inputs import File
from .iris import readings
from .pair_columns import PAIR_PARTS, SCORE_HEADINGS, VERDICT_WORDS, verdict_in
from .reader import ColumnRole, Reader
from .values import dates_of

_METHODS: dict[str, Method] = {
    fold(name): method for method, j in JUSTIFICATIONS.items() for name in (method, j)
}
# The other columns that are read: each role's headings, in a plain table and in SSSOM.
_DETAILS = {
    "modifier": ("predicatemodifier",),
    "agreement": ("revieweragreement",),
    "method": ("method",),
    "justification": ("mappingjustification",),
    "confidence": ("confidence",),
    "curator": ("curator", "authorlabel"),
    "curator's id": ("authorid",),
    "note": ("note", "comment"),
    "date": ("date", "mappingdate"),
}
# A spreadsheet pads these lines with separators, and may quote them.
_METADATA = re.compile(r'(?:\s*"?#.*\n)+(?=[\s,;]*.*(?:subject|predicate)_id)', re.IGNORECASE)

Record = Mapping[str, str]  # by role


def table_claims(reader: Reader, file: File, dataset: str) -> Lines:
    grid, metadata = pair_grid(reader, file)
    header = pair_columns.pair_header(reader, file, grid, dataset)
    width = grid.width(header)
    body = reader.body(file, grid, header)
    rows = [(line, [*map(unguarded, cells), *[""] * width]) for line, cells in body]
    width = max([width, *(len(cells) - width for _, cells in rows)])
    others = {
        at: [cells[at] for _, cells in rows if cells[at]] for at in range(width) if at not in header.positions
    }
    keys = list(map(key_of, header.cells))

    places = dict(zip(PAIR_PARTS, header.positions, strict=True))
    if (at := pair_columns.predicate_column(header, others)) is not None:
        places["predicate"] = at
        del others[at]
    if (at := pair_columns.verdict_column(file, header, others)) is not None:
        places["verdict"] = at
    for role, headings in _DETAILS.items():
        if found := [keys.index(key) for key in headings if key in keys]:
            places[role] = found[0]
    role_of = {at: role for role, at in reversed(places.items())}
    reader.columns += [
        ColumnRole(file.name, header.heading(at), role_of.get(at, "ignored"))
        for at in range(width)
        if at in role_of or others.get(at) or at < len(header.cells)
    ]

    records = [{role: cells[at] for role, at in places.items()} for _, cells in rows]
    is_sssom = "predicateid" in keys
    # With scores and no verdicts, it is a model's list.
    scores = [cell for key in SCORE_HEADINGS & set(keys) for cell in others.get(keys.index(key), [])]
    is_scored = "verdict" not in places and bool(scores)
    method: Method = "unspecified" if is_sssom else "bulk" if is_scored else "manual"
    if method == "bulk" and (low := sum(bool(re.match(r"0*[.,][0-4]|0+$", cell)) for cell in scores)):
        reader.notes.append(
            f"Every pair in {file.name} counts as a match, whatever its score. Pairs with a score under 0.5: "
            f"{low:,}. Take out the ones that are not matches."
        )
    prefixes = _prefixes(reader, file, metadata) if is_sssom else {}
    days = _days(reader, file, [record.get("date", "") for record in records])
    for (line, _), record, day in zip(rows, records, days, strict=True):
        yield line, partial(_claim, record, prefixes, method, day)


def pair_grid(reader: Reader, file: File, opening: int | None = None) -> tuple[Grid, list[str]]:
    """The table, and the # lines that SSSOM has above it."""
    if reader.format_of(file) != "delimited text":
        grid = reader.grid(file, len(PAIR_PARTS))
        above = [cells[0] for _, cells in grid.opening if cells[0].startswith("#") and not any(cells[1:])]
        return grid._replace(opening=[row for row in grid.opening if row[1][0] not in above]), above
    text = reader.table_text(file, opening)
    found = _METADATA.match(text)
    above = found[0].split("\n") if found else [""]
    table = "\n" * (len(above) - 1) + text[found.end() if found else 0 :]
    unquoted = [next(csv.reader([line]))[0] if line.startswith('"') else line for line in above]
    return reader.grid(file, len(PAIR_PARTS), table), unquoted


def _claim(record: Record, prefixes: Mapping[str, str], method: Method, day: date | None) -> Claim:
    def names(written: str) -> list[str]:
        """Never the part after the prefix alone: ORPHA:100100 is not another catalogue's 100100."""
        prefix, _, local = written.partition(":")
        return [written, *readings(prefixes[prefix] + local if prefix in prefixes else written)]

    verdict = _verdict(record)
    if stated := record.get("method"):
        if fold(stated) not in _METHODS:
            raise Unusable(f"{stated!r} is no method; write {', '.join(JUSTIFICATIONS)}")
        method = _METHODS[fold(stated)]
    method = _METHODS.get(fold(record.get("justification", "")), method)
    curator = record.get("curator") or record.get("curator's id", "")
    found = claim(names(record["source"]), names(record["target"]), verdict, record.get("confidence", ""))
    signed = replace(found.decision, method=method, curator=curator, note=record.get("note", ""), day=day)
    return found._replace(decision=signed)


def _verdict(record: Record) -> Verdict:
    """What the predicate says, as far as a modifier, a reviewer and a column of verdicts agree with it."""
    if record.get("predicate") == "" and not record.get("verdict"):
        raise Unusable("it has no predicate")
    stated = verdict_of(record["predicate"]) if record.get("predicate") else "accepted"
    judged: Verdict | None = "accepted"
    if "verdict" in record:
        if not record["verdict"]:
            raise PassedOver("no verdict")  # a list of matches, of which only some are decided
        if (judged := verdict_in(record["verdict"])) is None:
            raise Unusable(f"{record['verdict']!r} is no verdict; write {', '.join(VERDICT_WORDS)}")
    elif re.fullmatch(r"-.*|[0.]+", agreement := record.get("agreement", "")):
        judged = "rejected" if agreement.strip("-0.") else "unsure"
    modifier, lacks_target = fold(record.get("modifier", "")), record["target"] == NO_TERM
    if modifier not in ("", "not") or (modifier and lacks_target):
        raise Unusable(f"it cannot have the predicate_modifier {record['modifier']!r}")
    if record["source"] == NO_TERM:
        raise PassedOver("no source")
    is_denied = (stated == "rejected") != bool(modifier)
    if (is_denied or lacks_target) and judged == "rejected":
        raise PassedOver("a denial that is itself rejected")
    assert judged is not None
    if judged != "accepted":
        return judged
    return "no counterpart" if lacks_target else "rejected" if is_denied else "accepted"


def _days(reader: Reader, file: File, cells: list[str]) -> list[date | None]:
    days = dates_of(pd.Series(cells, dtype=TEXT), recent=True).fillna("").tolist() if any(cells) else cells
    if unread := [cell for cell, day in zip(cells, days, strict=True) if cell and not day]:
        reader.notes.append(
            f"Dates in {file.name} that are unclear, such as {unread[0]!r}: {len(unread):,}. Their pairs are "
            "read without a date. To keep it, write it as 2026-01-31."
        )
    return [date.fromisoformat(day) if day else None for day in days]


def _prefixes(reader: Reader, file: File, metadata: list[str]) -> dict[str, str]:
    """SSSOM's curie_map: from the # lines or, without those, from the .yml file of the same name."""
    text = "\n".join(re.sub(r"^\s*#|[\t,;]*$", "", line) for line in metadata)
    if not text.strip() and isinstance(file, Path):
        stem = re.sub(r"\.\w+(\.gz)?$", "", file.name)
        beside = (file.with_name(stem + suffix) for suffix in (".yml", ".yaml", ".sssom.yml"))
        text = next((reader.text(path) for path in beside if path.is_file()), "")
    # That key alone, since a spreadsheet may have broken the others' commas and quotes.
    if not (block := re.search(r"(?m)^( *)curie_map:.*(?:\n(?:\1 .*| *$))*", text)):
        return {}
    try:
        prefixes = yaml.load(block[0], yaml.BaseLoader)["curie_map"] or {}  # which makes only strings
        return {prefix: base.strip() for prefix, base in prefixes.items()}
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise LinkLensError(
            f"The curie_map of {file} is not YAML with a prefix on each line.", "Mend it."
        ) from error
