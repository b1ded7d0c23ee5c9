"""The columns of a table of pairs: its two ends, its predicate and its verdicts.

A column that may hold verdicts is understood or refused. Ignoring one would store its rejections as matches.
"""

import re
from collections.abc import Mapping, Sequence

from ..errors import LinkLensError
from ..graph.decision import Verdict
from ..graph.vocabulary import fold
from .claims import is_predicate
from .grid import Grid, Header
from .headings import ROW_NUMBER_HEADINGS, any_ends, key_of, name_of, words_of
from .inputs import File
from .reader import Reader
from .values import NO, YES, word_set

PAIR_PARTS = ("source", "target")
VERDICT_WORDS: dict[Verdict, set[str]] = {
    "accepted": word_set("accepted accept approved confirmed match same duplicate correct right", *YES),
    "rejected": word_set("rejected reject nonmatch mismatch different distinct wrong incorrect", *NO)
    | {"no match", "non match"},
    "no counterpart": {"no counterpart", "none"},
    "unsure": {"unsure", "maybe", "uncertain", "?"},
}
_VERDICTS = {word: verdict for verdict, words in VERDICT_WORDS.items() for word in words}
# These could be verdicts too, but are not relied on.
_MARKS = word_set(
    "x ok good bad keep drop pass fail positive negative + - ✓ ✔ ✗ ✘ ja nein wahr falsch oui non vrai faux",
    "si sim nao nee да нет 是 否",
)
_VERDICT_HEADINGS = ("verdict", "decision", "status")
# Under these, a yes means a match.
_LIKELY_HEADINGS = word_set(
    "label match matches matched matching same duplicate correct accept accepted approved result outcome",
    "gold truth judgement judgment y",
)
_PREDICATE_HEADINGS = ("predicateid", "predicate", "relation", "relationship", "property")
_END_WORDS = ("source", "target", "subject", "object", "left", "right")
SCORE_HEADINGS = word_set("confidence score similarity similarityscore probability matchprobability measure")
# LinkLens's own matches and SSSOM have these, which hold zeros and ones that are no verdicts.
_OTHER_HEADINGS = word_set(
    "id rank fold split batch known margin nocounterpart revieweragreement", *ROW_NUMBER_HEADINGS[1:]
)


def verdict_in(cell: str) -> Verdict | None:
    return _VERDICTS.get(re.sub(r"(?<=\w)[_-]", " ", fold(cell)))


def pair_header(reader: Reader, file: File, grid: Grid, dataset: str = "") -> Header:
    """The dataset's name, such as abt-buy, tells the order of headings such as idBuy and idAbt."""
    top = grid.first_full_row()[1]

    def recognised(cells: list[str]) -> list[int]:
        keys = list(map(key_of, cells))
        for ends in any_ends(keys):
            if cells is top or all(len(keys[at]) > 1 for at in ends):
                return list(ends)
        if cells is not top or any(map(str.isdigit, keys)):
            return []
        filled = [at for at, key in enumerate(keys) if key not in ROW_NUMBER_HEADINGS]
        ids = [at for at in filled if keys[at].isalpha() and keys[at] != "id" and "id" in words_of(cells[at])]
        others = [at for at in filled if keys[at] not in {*_VERDICT_HEADINGS, *_PREDICATE_HEADINGS, "label"}]
        found = ids if len(ids) == 2 else others if len(others) < len(filled) else []
        places = [name_of(dataset).find(re.sub("^id|id$", "", keys[at])) for at in found]
        return found[::-1] if len(found) == 2 and places[0] > places[1] >= 0 else found

    return reader.two_columns(file, grid, recognised, PAIR_PARTS)


def predicate_column(header: Header, columns: Mapping[int, Sequence[str]]) -> int | None:
    """`columns` has the filled cells of every column but the two ends."""
    keys = {at: key_of(header.heading(at)) for at in columns}
    headed = [at for key in _PREDICATE_HEADINGS for at in columns if keys[at] == key]
    headed = [at for at in headed if not _are_verdicts(columns[at])]
    by_values = [at for at, cells in columns.items() if sum(map(is_predicate, cells)) * 2 > len(cells)]
    return next(iter(headed + by_values), None)


def verdict_column(file: File, header: Header, columns: Mapping[int, Sequence[str]]) -> int | None:
    """`columns` has the filled cells of every column but the two ends and the predicate."""
    keys = {at: key_of(header.heading(at)) for at in columns}
    headed = [at for key in _VERDICT_HEADINGS for at in columns if keys[at] == key]
    if headed and keys[headed[0]] != "status":
        return headed[0]
    others = [at for at in columns if at not in headed]
    possible = headed + [at for at in others if _may_hold_verdicts(header, at, columns[at])]
    if not possible:
        return None
    if len(possible) > 1:
        named = " and ".join(repr(header.heading(at)) for at in possible[:3])
        raise LinkLensError(
            f"The columns {named} of {file} could each hold verdicts.", "Call the right one verdict."
        )
    [at] = possible
    is_understood = keys[at].removeprefix("is") in _LIKELY_HEADINGS or keys[at] in _PREDICATE_HEADINGS
    if headed or (is_understood and _are_verdicts(columns[at])):
        return at
    raise LinkLensError(
        f"The column {header.heading(at)!r} of {file} may hold verdicts, such as {columns[at][0]!r}.",
        "Call it verdict, with accepted or 1 for a match and rejected or 0 for none; or remove it.",
    )


def _are_verdicts(cells: Sequence[str]) -> bool:
    return sum(verdict_in(cell) is not None for cell in cells) * 2 > len(cells)


def _may_hold_verdicts(header: Header, at: int, cells: Sequence[str]) -> bool:
    key, words = key_of(header.heading(at)), words_of(header.heading(at))
    is_row_number = at == 0 and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
    is_about_an_end = words[0] in _END_WORDS and len(words) > 1
    if not cells or key in _OTHER_HEADINGS or is_about_an_end or (is_row_number and key == "column1"):
        return False
    if key in SCORE_HEADINGS or key in ("weight", "count"):
        verdicts = [verdict_in(cell) for cell in cells]
        is_from_a_tool = {"ranker", "mappingjustification", "method"} & set(map(key_of, header.cells))
        return None not in verdicts and "rejected" in verdicts and not is_from_a_tool
    if sum(bool(verdict_in(cell)) or fold(cell) in _MARKS for cell in cells) * 2 > len(cells):
        return True
    hints = {*_LIKELY_HEADINGS, *_VERDICT_HEADINGS, "rejected", "wrong", "review", "valid"}
    is_hinted = bool(hints & set(words)) and words[-1] not in ("date", "string", "method", "score", "by")
    is_signed = words[0] in ("author", "creator", "reviewer", "curator", "predicate")
    return is_hinted and not is_signed and len(set(cells)) <= min(5, len(cells) - 1)
