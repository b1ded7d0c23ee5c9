"""The `linklens` command. Each command is one call of the Python API, so the options carry its names."""

import io
import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from linklens import engine
from linklens.engine.api import UsageError, memory_reported

from ..server.launch import serve_app
from . import options as common
from . import output

INTERRUPTED = 130  # the shell's own status for Ctrl-C


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="linklens")
def commands() -> None:
    """Explore knowledge-graph predictions, and see what each one rests on.

    With no command, opens the app. CKPT is a checkpoint file, or demo:fsrl, demo:kbgat, demo:nmn or
    demo:records. Name an entity or a relation by its id, or by a label that is unique.
    """


@commands.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--read-only", is_flag=True, help="No uploads, training, deletion or stored decisions.")
@click.option(
    "--public-host",
    envvar="LINKLENS_PUBLIC_HOST",
    show_envvar=True,
    metavar="NAME",
    help="The name that visitors use.",
)
def serve(**options: Any) -> None:
    """Open the app. Off loopback, it needs LINKLENS_PASSWORD or --read-only."""
    serve_app(**options)


@commands.command()
@click.option("--from", "file", type=Path, metavar="FILE", help="[default: the workspace's linklens.sqlite]")
@common.json_option
def move_database(file: Path | None, as_json: bool) -> None:
    """Copy decisions, saved relations and accepted facts from SQLite to the PostgreSQL at DATABASE_URL."""
    from linklens.engine.api.workspace import logs

    _show(logs.move_database(file), as_json, output.moved)


@commands.command()
@common.data_argument
@common.reading_options
@common.json_option
def inspect(data: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Say what each column of DATA became, what is skipped, and which models it suits."""
    _show(engine.inspect(*data, **options), as_json, output.report)


@commands.command()
@click.argument("model", metavar="fsrl|kbgat|nmn")
@common.data_argument
@click.option("--out", required=True, metavar="FILE", help="The checkpoint to write, such as model.lens.")
@click.option("--preset", default="default", metavar="quick|default|paper", help="[default: default]")
@click.option("--seed", default=0, show_default=True)
@common.device_option
@click.option("--minutes", type=float, help="Fit the training steps into this time.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change one setting. Repeats.")
@click.option("--dataset", metavar="NAME", help="The name that decisions are kept under.  [default: DATA's]")
@click.option("--accepted", is_flag=True, help="Add the facts accepted in the app, and drop the rejected.")
@click.option("--resume", is_flag=True, help="Go on from the last step saved beside --out.")
@common.reading_options
@common.json_option
def train(model: str, data: tuple[str, ...], changes: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train on a table, GraphML, RDF, OBO or a benchmark; for nmn, on LEFT RIGHT, with --links or not."""
    if malformed := [change for change in changes if "=" not in change]:
        raise UsageError(f"--set {malformed[0]} has no value. Write --set KEY=VALUE.")
    settings = {key.strip(): value for key, value in (change.split("=", 1) for change in changes)}
    from linklens.engine.api.training import with_other_processes  # here, so that --help waits for no torch

    with with_other_processes(options["device"]):
        _show_trained(engine.train(model, *data, settings=settings, progress=True, **options), as_json)


@commands.command()
@common.checkpoint_argument
@click.option("--test", metavar="FILE", help="NMN: all the true pairs. KBGAT: facts to ask for.")
@common.encoding_option
@click.option("--by-relation", is_flag=True, help="KBGAT: also each relation's MRR, and the worst mistakes.")
@click.option("--shots", type=int, help="FSRL: references for each relation.  [default: 3]")
@click.option("--max-candidates", type=int, help="FSRL: rank among a sample of this size.  [default: all]")
@click.option("--explanations", is_flag=True, help="Also test attention and effects, by removing facts.")
@click.option("--queries", type=int, help="The sample of test queries for --explanations.  [default: 100]")
@common.device_option
@common.json_option
def evaluate(checkpoint: str, device: str, by_relation: bool, as_json: bool, **options: Any) -> None:
    """Measure the model and its baseline on the test part."""
    model = engine.load(checkpoint, device=device)
    result = engine.evaluate(model, **options)
    for_people = output.evaluation_in_detail if by_relation else output.evaluation
    _show(
        result,
        as_json,
        output.against_gold if options["test"] and model.summary.model == "nmn" else for_people,
    )


@commands.command()
@common.checkpoint_argument
@click.option("--head", multiple=True, help="Ask for this entity's tails. Repeats.")
@click.option("--tail", multiple=True, help="Ask for this entity's heads. Repeats.")
@click.option(
    "--likely-heads", type=int, metavar="N", help="Ask about N heads like the references'; 0 for all."
)
@common.relation_options
@click.option("--new-only", is_flag=True, help="Leave out the facts that the data holds.")
@common.type_option
@common.with_option
@common.top_option(10, "Answers for each entity")
@common.out_option
@common.answer_options
def complete(**options: Any) -> None:
    """Rank the entities that could complete a fact.

    Given one --head, one --tail and no --relation, KBGAT ranks the relations between them.
    """
    is_named = options["relation"] or options["saved"] or (options["head"] and options["tail"])
    _list_facts(engine.complete, bool(is_named), **options)


@commands.command()
@common.checkpoint_argument
@click.option("--relation", required=True, help="A relation of the graph.")
@click.option("--top", default=20, show_default=True, help="Facts to list; 0 for ten of each head.")
@common.type_option
@common.out_option
@common.answer_options
def discover(**options: Any) -> None:
    """List a relation's likeliest missing facts, over the whole graph. For KBGAT."""
    _list_facts(engine.discover, True, **options)


@commands.command()
@common.checkpoint_argument
@click.option("--head")
@click.option("--tail")
@common.relation_options
@click.option("--for-heads", is_flag=True, help="Explain the head as an answer for the tail.")
@click.option("--source", help="NMN: an entity of the first graph.")
@click.option("--target", help="NMN: an entity of the second graph.")
@click.option("--reverse", is_flag=True, help="NMN: explain the source as a match for the target.")
@click.option(
    "--without", nargs=3, multiple=True, metavar="HEAD RELATION TAIL", help="Take a fact out. Repeats."
)
@common.with_option
@click.option(
    "--without-attribute",
    "without_attributes",
    multiple=True,
    metavar="NAME",
    help="NMN: take an attribute away from both entities. Repeats.",
)
@click.option("--around", multiple=True, metavar="ENTITY", help="Add a few of this entity's facts. Repeats.")
@common.top_option(20, "Most attended facts for each of the two entities")
@click.option("--decisive", is_flag=True, help="Find a few facts whose removal costs the answer its rank.")
@click.option("--test", is_flag=True, help="Compare removing the most attended facts with removing others.")
@click.option("--attention-only", is_flag=True, help="Be quick: measure no effect and no rank.")
@click.option("--attention", metavar="NAME", help="Whose attention combined shows: pathnet or kbgat.")
@common.answer_options
def explain(checkpoint: str, device: str, as_json: bool, **options: Any) -> None:
    """Show the attention on, and the effect of, the facts behind a completion or a match."""
    _show(engine.explain(engine.load(checkpoint, device=device), **options), as_json, output.explanation)


@commands.command()
@common.checkpoint_argument
@click.option("--source", help="One entity of the first graph.  [default: all but the training seeds]")
@click.option("--target", help="One entity of the second graph, to rank the first graph's for.")
@click.option("--reverse", is_flag=True, help="Match the second graph's entities to the first's.")
@click.option("--type", metavar="TYPE", help="Keep the candidates to one type.")
@common.top_option(1, "Candidates for each entity")
@click.option("--min-confidence", type=float, metavar="C", help="Leave out less confident matches: 0 to 1.")
@click.option(
    "--out",
    type=Path,
    metavar="FILE",
    help="Also write a table (.csv) or, from a confidence of 0.5, SSSOM (.sssom.tsv), OAEI (.rdf) or .nt.",
)
@common.answer_options
def align(checkpoint: str, device: str, as_json: bool, **options: Any) -> None:
    """Match the first graph's entities to the second's."""
    result = engine.align(engine.load(checkpoint, device=device), **options)
    _show(result, as_json, lambda found: output.matches(found, options["out"]))


@commands.command()
@common.checkpoint_argument
@click.argument("data", nargs=-1)
@click.option("--add", is_flag=True, help="DATA adds to the model's graph, and does not replace it.")
@click.option("--accepted", is_flag=True, help="Add the facts accepted in the app, and drop the rejected.")
@click.option("--out", required=True, metavar="FILE", help="A new checkpoint to write.")
@common.reading_options
@common.device_option
@common.json_option
def update(checkpoint: str, data: tuple[str, ...], device: str, as_json: bool, **options: Any) -> None:
    """Make a model read a newer export, or more facts or records, without training.

    For NMN, DATA is the first table, or both.
    """
    model = engine.update(engine.load(checkpoint, device=device), *data, progress=True, **options)
    _show(model.summary, as_json, lambda summary: output.updated(summary, options["out"]))


@commands.command()
@common.checkpoint_argument
@click.argument("claims", required=False)
@click.option("--relation", help="Only this relation's facts.")
@click.option("--top", type=int, help="Facts to list; 0 for all.  [default: 20, or every claim]")
@click.option("--out", type=Path, metavar="FILE", help="Also write them to a new table (.csv).")
@common.table_options
@common.device_option
@common.json_option
def check(
    checkpoint: str, claims: str | None, device: str, out: Path | None, as_json: bool, **options: Any
) -> None:
    """List the graph's most doubtful facts, or judge each fact in the file CLAIMS. For KBGAT."""
    from linklens.engine.api import downloads  # here, so that --help waits for no torch

    model = engine.load(checkpoint, device=device)
    if out:
        downloads.check_table_destination(out)
    result = engine.check(model, claims, progress=True, **options)
    if out:
        downloads.write_checks(out, result)
    _show(result, as_json, lambda checks: output.checks(checks, claims is not None))


@commands.command()
@common.checkpoint_argument
@click.argument("entity")
@click.option("--graph", metavar="source|target", help="NMN: which graph has the entity, if both do.")
@click.option(
    "--top", default=10, show_default=True, help="Suggestions, doubtful facts and similar entities."
)
@common.device_option
@common.json_option
def show(checkpoint: str, entity: str, device: str, as_json: bool, **options: Any) -> None:
    """Describe one entity: its facts, what it probably lacks, what is doubtful, and what is like it."""
    _show(engine.show(engine.load(checkpoint, device=device), entity, **options), as_json, output.entity)


@commands.group()
def decisions() -> None:
    """Import, export, list and learn from the workspace's decisions on an NMN model's matches.

    `export` and `history` also take a KBGAT or an FSRL model, for the verdicts on its facts.
    """


@decisions.command("import")
@common.checkpoint_argument
@click.argument("file")
@click.option("--overrule", is_flag=True, help="Let the file replace the decisions that it contradicts.")
@common.encoding_option
@common.json_option
def import_decisions(checkpoint: str, file: str, as_json: bool, **options: Any) -> None:
    """Add the decisions in FILE, all or none: SSSOM, a table, owl:sameAs statements or OAEI."""
    result = engine.import_decisions(engine.load(checkpoint, device="cpu"), file, **options)
    _show(result, as_json, output.imported)


@decisions.command("export")
@common.checkpoint_argument
@click.option(
    "--format",
    default="sssom",
    metavar="NAME",
    help="For matches sssom (the default), oaei, ntriples or csv. For facts graph or csv.",
)
@click.option("--out", required=True, metavar="FILE", help="A new file.")
@click.option("--accepted-only", is_flag=True, help="For a reader that would take a rejection for a match.")
@common.json_option
def export_decisions(checkpoint: str, out: str, as_json: bool, **options: Any) -> None:
    """Write the decisions in force."""
    result = engine.export_decisions(engine.load(checkpoint, device="cpu"), out, **options)
    _show(
        result,
        as_json,
        lambda exported: output.exported(
            exported, out, "fact" if options["format"] == "graph" else "decision"
        ),
    )


@decisions.command()
@common.checkpoint_argument
@common.top_option(20, "The latest steps")
@common.json_option
def history(checkpoint: str, top: int, as_json: bool) -> None:
    """List who decided what, and when."""
    _show(engine.decision_history(engine.load(checkpoint, device="cpu"), top=top), as_json, output.history)


@decisions.command()
@common.checkpoint_argument
@click.option("--out", required=True, metavar="FILE", help="The checkpoint to write.")
@common.device_option
@common.json_option
def retrain(checkpoint: str, out: str, device: str, as_json: bool) -> None:
    """Train anew, with accepted pairs as seeds and rejected ones as negatives."""
    _show_trained(engine.retrain(engine.load(checkpoint, device=device), out=out, progress=True), as_json)


def _list_facts(
    ask: "Callable[..., engine.Completions]",
    is_named: bool,
    checkpoint: str,
    device: str,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    from linklens.engine.api import downloads  # here, so that --help waits for no torch

    model = engine.load(checkpoint, device=device)
    if out:
        downloads.check_destination(out, is_named)
    result = ask(model, **options)
    if out:
        downloads.write_completions(out, model, result, Path(checkpoint).name)
    _show(result, as_json, output.completions)


def _show_trained(model: "engine.Model", as_json: bool) -> None:
    _show(model.summary, as_json, lambda summary: output.trained(summary, str(model.path)))
    if model.summary.stopped_early:
        raise click.exceptions.Exit(INTERRUPTED)


def _show(result: Any, as_json: bool, for_people: Callable[[Any], None]) -> None:
    if as_json:
        click.echo(json.dumps(asdict(result)))
    else:
        for_people(result)


def _restart_in_utf_8_mode() -> None:
    """Under LC_ALL=C, Python otherwise takes every argument and every file's name for ASCII."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:
        _restart_in_utf_8_mode()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages, where Linux offers them to torch
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0].partition("=")[0] in (option.opts[0] for option in serve.params):
        arguments = ["serve", *arguments]
    try:
        with memory_reported("Use a smaller graph"):
            return commands.main(arguments, "linklens", standalone_mode=False) or 0
    except engine.LinkLensError as error:
        output.error(str(error))
        return 1
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "linklens"
        output.error(f"{error.format_message()} See {command} --help.")
        return 2
    except click.Abort:
        output.error("Interrupted.")
        return INTERRUPTED
