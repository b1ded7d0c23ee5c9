"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _pair_option(*names: str, help: str) -> Decorator:
    return click.option(*names, nargs=2, multiple=True, metavar="HEAD TAIL", help=help)


checkpoint_argument = click.argument("checkpoint", metavar="CKPT")
data_argument = click.argument("data", nargs=-1, required=True)
device_option = click.option("--device", default="auto", metavar="auto|cpu|cuda|mps", help="[default: auto]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
answer_options = _together(
    click.option(
        "--ranker",
        help="fsrl, kbgat, complex, pathnet, nmn, evidence, baseline, or combined (the default).",
    ),
    device_option,
    json_option,
)
relation_options = _together(
    click.option("--relation", help="A relation of the graph."),
    _pair_option("--reference", "references", help="An example pair, for FSRL. Repeats."),
    _pair_option("--wrong", help="A pair that does not fit, for FSRL. Repeats."),
    click.option("--saved", metavar="NAME", help="A relation saved in the app, for FSRL."),
)
out_option = click.option(
    "--out", type=Path, metavar="FILE", help="Also write a table (.csv), or the new facts as triples (.tsv)."
)
encoding_option = click.option("--encoding", help="The files' text encoding.  [default: UTF-8]")
table_options = _together(
    encoding_option,
    click.option("--separator", help="tab, comma, semicolon, bar, space or a character.  [default: guessed]"),
    click.option(
        "--header", type=int, metavar="LINE", help="The header's line; 0 for none.  [default: guessed]"
    ),
    click.option(
        "--columns",
        nargs=3,
        metavar="HEAD RELATION TAIL",
        help="By heading, or by number from 1. The relation may be - for none.",
    ),
    click.option("--sheet", help="A workbook's sheet.  [default: the first with a table]"),
)
type_option = click.option(
    "--type", metavar="TYPE", help="Keep answers to one type, or any.  [default: the relation's usual types]"
)
with_option = click.option(
    "--with",
    "with_facts",
    nargs=3,
    multiple=True,
    metavar="HEAD RELATION TAIL",
    help="Add a fact, for this question alone. Repeats.",
)

_ROLES = {
    "id": "The records' column of ids",
    "name": "Their column of names. Several are joined",
    "synonyms": "Their column of other names",
    "type": "Their column of types",
    "link": "A column of categories or lists, which gives facts. Repeats",
    "attribute": "A column that only describes. Repeats",
    "ignore": "A column that is not read. Repeats",
}
reading_options = _together(
    click.option("--links", metavar="PAIRS", help="Known pairs between two graphs."),
    click.option(
        "--nodes", multiple=True, metavar="FILE", help="A table of the entities that the edges name. Repeats."
    ),
    click.option(
        "--labels", multiple=True, metavar="FILE", help="A table of id and label. Repeats for two graphs."
    ),
    table_options,
    click.option("--language", multiple=True, help="Of RDF labels. Repeats for two graphs.  [default: en]"),
    click.option(
        "--records", is_flag=True, help="Each row is an entity, and not a fact.  [default: guessed]"
    ),
    *(
        click.option(f"--{option}", multiple=True, metavar="COLUMN", help=f"{meaning}.")
        for option, meaning in _ROLES.items()
    ),
    click.option("--list-separator", help="Between the items in one cell, or none.  [default: guessed]"),
)


def top_option(default: int, what: str) -> Decorator:
    return click.option("--top", default=default, show_default=True, help=f"{what}; 0 for all.")
