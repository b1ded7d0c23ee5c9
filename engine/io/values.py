"""Cells as values: numbers, dates and lists, in the ways that people write them.

A column is judged as a whole, since one cell such as 3/15/2024 settles how all the others are meant.
"""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import compute

from ..graph.attributes import TEXT, Attribute
from ..graph.vocabulary import tidy

YES = {"1", "1.0", "true", "t", "yes", "y"}
NO = {"0", "0.0", "-1", "false", "f", "no", "n"}
NO_VALUE = ["", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N", "-", "?", "[]"]
_NO_NUMBER = ["NA", "na", "None", "none", "unknown", "Unknown"]  # but among names, NA may be Namibia
FIRST_LOOK = 200  # cells: most columns show at once that they hold no numbers or dates
_UNIT = r"^[$€£¥₹]\s?|\s?[$€£¥₹%]$"
_NUMBER = (
    r"[+-]?(?:(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[GROUP]\d{3})+)(?:[POINT]\d+)?|[POINT]\d+)(?:[eE][+-]\d+)?"
)
_THOUSANDS = " '’\xa0\u202f"  # beside the comma or the point
_TIME = r"[ T]+(\d{1,2}:\d\d.*)"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}\W+[A-Za-z]{3,9}\W+\d{2,4}|[A-Za-z]{3,9}\W+\d{1,2}\W+\d{4}"
_CHARACTER_REFERENCE = r"(&(?:#\d+|#x[0-9a-fA-F]+|[a-z]{2,8}));"  # its semicolon separates nothing


def word_set(*lines: str) -> set[str]:
    return set(" ".join(lines).split())


def as_text(value: Any) -> str:
    """A cell of a workbook, a DataFrame or a Parquet file, as a CSV file would have it."""
    match value:
        case str():
            return tidy(value)
        case list() | tuple() | np.ndarray():
            return "|".join(map(as_text, value))
        case set() | frozenset():
            return "|".join(sorted(map(as_text, value)))
        case _ if pd.isna(value) is True:
            return ""
        case _ if pd.api.types.is_bool(value):
            return str(value).upper()
        case np.floating() if value.itemsize < 8:
            return as_text(float(str(value)))
        case float():
            return str(int(value)) if value.is_integer() else f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date():
            return value.isoformat()
        case bytes():
            return tidy(value.decode(errors="backslashreplace"))
    return tidy(str(value))


def among(cells: pd.Series, values: pd.Series) -> np.ndarray:
    """Do what `isin` does, which is slow because it takes the values one by one."""
    return np.asarray(compute.is_in(pyarrow.array(cells), pyarrow.array(values.unique(), "large_string")))


def _filled(cells: pd.Series) -> pd.Series:
    return cells[~cells.isin(NO_VALUE)]


def values_in(cells: pd.Series) -> pd.Series:
    """A column's filled cells, without what R and pandas add in writing them."""
    values = _filled(cells)
    # R writes NA for an empty cell. Among codes such as NO and NZ, it is one of them.
    if (values == "NA").any() and not values.str.fullmatch("[A-Z]{2,4}").all():
        values = values[values != "NA"]
    # pandas writes whole numbers as 13.0 once a column has a gap.
    is_whole = values.iloc[:FIRST_LOOK].str.endswith(".0").all() and values.str.fullmatch(r"-?\d+\.0").all()
    return values.str.removesuffix(".0") if is_whole else values


def attribute_of(cells: pd.Series, doubt: Callable[[str], None] = lambda _: None) -> Attribute:
    """No cell may be empty. `doubt` is told why a column that has two readings stays text."""
    values = cells[~cells.isin(_NO_NUMBER)]
    first_look = values.iloc[:FIRST_LOOK]
    if len(values) and _number_readings(first_look) and (readings := _number_readings(values)):
        first, last = readings[0], readings[-1]
        unclear = values[(first != last).to_numpy(bool)]
        # 1.234 is how programs write decimals, but they would leave the zeros off 12.500.
        if not unclear.str.contains(r",|0\D*$").any():
            return Attribute("number", first)
        doubt(f"{unclear.iloc[0]} may or may not have decimals. Write thousands without a separator")
    elif len(values) and look_like_dates(first_look):
        if (days := dates_of(values)).notna().all():
            clock = values.str.replace(rf"^.*?(?:{_TIME}|$)", r" \1", n=1, regex=True)
            return Attribute("date", (days + clock.array).str.replace(r" (0?0:00(:00)?)?$", "", regex=True))
        if look_like_dates(values):
            unread = values[days.isna().to_numpy()].iloc[0]
            doubt(f"it is not clear which day {unread} means. Write dates as 2026-01-31")
    return Attribute("text", cells)


def are_truths(cells: Sequence[str]) -> bool:
    return bool(cells) and {cell.lower() for cell in cells} <= YES | NO


def are_numbers(cells: Sequence[str]) -> bool:
    return bool(cells and _number_readings(pd.Series(cells, dtype=TEXT)))


def look_like_dates(cells: Sequence[str] | pd.Series) -> bool:
    return bool(len(cells) and pd.Series(cells, dtype=TEXT).str.fullmatch(rf"(?:{_DATE})(?:{_TIME})?").all())


def are_measures(cells: Sequence[str]) -> bool:
    """Whether they are decimals or dates, and so no names. Whole numbers may be ids."""
    return (are_numbers(cells) and not all(map(str.isdecimal, cells))) or look_like_dates(cells)


def share_of_measures(cells: pd.Series) -> float:
    """The share of the cells that look like a number, in any spelling, or like a date."""
    number = rf"[$€£¥₹]?\s?[+-]?(?:\d|[1-9][\d.,{_THOUSANDS}]*\d|0?[.,]\d+)(?:[eE][+-]\d+)?\s?[$€£¥₹%]?"
    return float(cells.str.fullmatch(rf"(?:{number}|(?:{_DATE})(?:{_TIME})?)").mean()) if len(cells) else 1.0


def dates_of(cells: pd.Series, recent: bool = False) -> pd.Series:
    """Dates such as 2026-01-31, missing where a cell is no date or could be two. recent: 24 means 2024."""
    codes, distinct = cells.str.replace(_TIME, "", regex=True).factorize()
    written = pd.Series(distinct)
    parts = written.str.replace(r"\W+", " ", regex=True)
    years = ["%Y", "%y"] if recent else ["%Y"]

    def parsed(forms: list[str], wanted: pd.Series) -> pd.Series:
        days = pd.Series(pd.NA, written.index, TEXT)
        for form in forms:
            found = pd.to_datetime(parts[wanted & days.isna()], format=form, errors="coerce")
            days = days.fillna(found.dt.strftime("%Y-%m-%d").astype(TEXT))
        return days

    is_dotted, is_numeric = written.str.contains(r"^\d+\."), parts.str.fullmatch(r"\d\d? \d\d? \d+")
    in_words = [form for m in ("%b", "%B") for y in years for form in (f"%d {m} {y}", f"{m} %d {y}")]
    plain = parsed(["%Y %m %d", *in_words], ~is_numeric)
    day_first = parsed([f"%d %m {year}" for year in years], is_numeric)
    month_first = parsed([f"%m %d {year}" for year in years], is_numeric & ~is_dotted)
    only_day, only_month = day_first.where(month_first.isna()), month_first.where(day_first.isna())
    if only_day.notna().any() != only_month.notna().any():
        numeric = day_first if only_day.notna().any() else month_first
    else:
        agreed = day_first.where((day_first == month_first).fillna(False))
        numeric = agreed.fillna(only_day).fillna(only_month)
    return pd.Series(plain.fillna(numeric).array[codes], cells.index)


def items_of(cells: pd.Series, separator: str) -> pd.Series:
    """Each item of each cell, under that cell's index. With no separator, a cell is one item."""
    if not separator:
        return cells
    # As pandas writes a list: ['a', 'b'].
    is_bracketed = cells.str.fullmatch(r"\[.*\]").all()
    guarded = cells.str.strip("[]") if is_bracketed else cells
    if separator == ";" and guarded.str.contains("&", regex=False).any():
        guarded = guarded.str.replace(_CHARACTER_REFERENCE, "\\1\0", regex=True)
    lists = compute.split_pattern(pyarrow.array(guarded), separator)
    owners = cells.index.repeat(np.asarray(compute.list_value_length(lists)))
    items = pd.Series(pd.array(compute.list_flatten(lists), TEXT), owners).str.replace("\0", ";").str.strip()
    return _filled(items.str.strip("'\"") if is_bracketed else items)


def list_separator(cells: pd.Series, is_plural: bool) -> str:
    """What separates the items of these cells, or "" if each is one thing. is_plural: by its heading."""
    distinct = pd.Series(cells.unique()).str.replace(_CHARACTER_REFERENCE, r"\1", regex=True)
    for separator in "|;":
        if distinct.str.contains(separator, regex=False).sum() * 50 > len(distinct):
            return separator
    if distinct.str.fullmatch(r"\[.*\]").all():
        return ","
    is_joined = is_plural and distinct.str.contains(" and ", regex=False).mean() > 0.3
    if is_joined and not items_of(distinct, " and ").str.contains(",.*,|,$").any():
        return " and "  # as BibTeX lists authors
    if not distinct.str.contains(",", regex=False).any():
        return ""
    items = items_of(distinct, ",")
    is_later, sizes = items.index.duplicated(), items.index.value_counts()
    # "Paris, France" and "Smith, John" are no lists: what comes later never stands first in another cell.
    later = pd.Series(items[is_later].unique())
    mixing = among(later, items[~is_later]).sum() / max(len(later), 1)
    is_varied = (sizes > 2).mean() > 0.1
    return "," if mixing > (0.05 if is_varied else 0.25) or (is_plural and (sizes != 2).any()) else ""


def _number_readings(cells: pd.Series) -> list[pd.Series]:
    """The cells as numbers: with a decimal point, with a decimal comma, both or neither."""
    codes, distinct = cells.factorize()
    bare = (written := pd.Series(distinct)).str.replace(_UNIT, "", regex=True)
    if written[(bare != written).to_numpy(bool)].str.replace(r"[\d\s.,+-]", "", regex=True).nunique() > 1:
        return []  # in several currencies
    readings = []
    for group, point in (",.", ".,"):
        if bare.str.fullmatch(_NUMBER.replace("GROUP", group + _THOUSANDS).replace("POINT", point)).all():
            digits = bare.str.replace(rf"^\+|[^\deE+{point}-]", "", regex=True).str.replace(",", ".")
            digits = digits.str.replace(r"\.0*$|(\.\d*[1-9])0+$", r"\1", regex=True)
            readings.append(pd.Series(digits.array[codes], cells.index))
    return readings
