"""What a release promises, as JSON: its public names, and what it reads from a workspace that it stored.

    python tests/support/releases.py

writes both for this version into tests/releases/. Once a version is released, its folder never changes.
"""

import inspect
import json
import os
import tempfile
import typing
from dataclasses import asdict, fields, is_dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path

import click
from graphs import TINY, club_facts, question, twin_graphs, write_rows, write_twins

from linklens import engine
from linklens.app.cli.commands import commands
from linklens.engine.graph.decision import Decision
from linklens.engine.io.sources import ReadingOptions, Sources
from linklens.engine.model import TASKS
from linklens.engine.store import graphs
from linklens.engine.store.checkpoints import list_checkpoints
from linklens.engine.store.database import workspace_database
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.fact_log import FactLog
from linklens.engine.store.relation_log import RelationLog, SavedRelation

FOLDER = Path(__file__).parents[1] / "releases"


def public_names():
    """One line for each argument, field, flag and setting that a program may rely on."""
    lines, kinds = [], []
    for name in engine.__all__:
        thing = getattr(engine, name)
        lines.append(name)
        if inspect.isfunction(thing):
            lines += _arguments(name, thing)
            kinds.append(typing.get_type_hints(thing)["return"])
    for kind in kinds:  # which grows, as results hold further results
        kinds += [inner for inner in typing.get_args(kind) if inner not in kinds]
        if is_dataclass(kind):
            hints = typing.get_type_hints(kind)
            public = [part.name for part in fields(kind) if not part.name.startswith("_")]
            lines += [f"{kind.__name__}.{name}" for name in public + ["to_frame"] * hasattr(kind, "to_frame")]
            kinds += [hints[name] for name in public if hints[name] not in kinds]
    lines += [f"reading option {name}" for name in ReadingOptions.__annotations__]
    for model, task in TASKS.items():
        lines += [f"{model} --preset {name}" for name in task.presets]
        lines += [f"{model} --set {part.name}" for part in fields(task.presets["default"])]
    return sorted({*lines, *_flags("linklens", commands)})


def _arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        default = "" if each.default is each.empty else f"={each.default!r}"
        where = f" at {place}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({each.name}{default}){where}"


def _flags(path, command):
    yield path
    yield from (f"{path} {flag}" for each in command.params for flag in each.opts if flag.startswith("-"))
    for name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from _flags(f"{path} {name}", inner)


def store_a_workspace(scratch):
    """In LINKLENS_WORKSPACE."""
    club = write_rows(
        scratch / "club.tsv", [("Note", "Who", "Tie", "Whom"), *(("", *f) for f in club_facts())]
    )
    reading = {"header": 1, "columns": ["Who", "Tie", "Whom"]}
    graphs.keep("club", Sources.of([club], **reading), engine.inspect(club, **reading))
    for model, settings in TINY.items():
        data, how = (write_twins(scratch / "twins"), {}) if model == "nmn" else (club, reading)
        out = Path(os.environ["LINKLENS_WORKSPACE"], "checkpoints", f"{model}.lens")
        engine.train(model, data, out=out, settings=settings, device="cpu", **how)

    relations = RelationLog(workspace_database(), "first curator")
    pairs = [(f"person {number}", f"team {number}") for number in range(3)]
    relations.save("club", "plays für", SavedRelation(None, pairs, [("person 4", "team 5")]))
    relations.save("club", "deleted", SavedRelation("has team", pairs, []))
    relations.delete("club", "deleted")
    facts = [("person 1", "knows", f"person {number}") for number in (2, 3)]
    verdicts = FactLog(workspace_database(), "club")
    verdicts.decide("first curator", dict.fromkeys(facts, "accepted"))
    verdicts.decide("first curator", {facts[0]: "withdrawn"})

    log, links = DecisionLog(workspace_database(), "twins"), twin_graphs()[2]
    signed = {
        "curator": "first curator",
        "day": date(2026, 12, 27),
        "note": "秘鲁, 100%",
        "model": "0a1b2c3d",
    }
    verdicts = ["accepted", "rejected", "no counterpart", "unsure", "accepted"]
    for (source, target), verdict in zip(links, verdicts, strict=False):
        target = target if verdict in ("accepted", "rejected") else None
        log.review("first curator", [Decision(source, target, verdict, **signed)], {})
    log.undo("first curator", len(verdicts))
    log.record(
        "bulk accept", "", lambda _: [Decision(*link, "accepted", "bulk", 0.97) for link in links[7:9]]
    )


def read_the_workspace():
    models = {name: engine.load(list_checkpoints()[name], device="cpu") for name in TINY}
    kept = graphs.find("club")
    found = {
        "graph": [graphs.names(), kept.triples, asdict(kept.sources.graphs[0].reading)],
        "saved": {
            name: asdict(each) for name, each in RelationLog(workspace_database()).saved("club").items()
        },
        "accepted": FactLog(workspace_database(), "club").verdicts().accepted,
        "decisions": list(map(asdict, DecisionLog(workspace_database(), "twins").state().decisions)),
        "history": asdict(engine.decision_history(models["nmn"], top=0)),
        "taught": asdict(engine.complete(models["fsrl"], head="person 5", saved="plays für", top=1)),
    }
    for name, model in models.items():
        found[name] = {"summary": asdict(model.summary)}
        for ranker in ("combined", name, "baseline"):
            explained = engine.explain(model, **question(model), ranker=ranker, top=0)
            facts = {
                f"{e.side} {e.head} {e.relation} {e.tail}": [e.attention, e.effect] for e in explained.edges
            }
            found[name][ranker] = {"score": explained.score, "facts": facts}
    best = engine.complete(
        models["kbgat"], head="person 5", relation="knows", new_only=True, top=1
    ).completions
    match = engine.align(models["nmn"], source=question(models["nmn"])["source"]).matches
    found["confidences"] = [each.confidence for each in best + match]
    return json.loads(json.dumps(found, default=str))


if __name__ == "__main__":
    (release := FOLDER / version("linklens")).mkdir()
    os.environ.update(LINKLENS_WORKSPACE=str(release / "workspace"), DATABASE_URL="")
    with tempfile.TemporaryDirectory() as folder:
        store_a_workspace(Path(folder))
    (release / "read.json").write_text(json.dumps(read_the_workspace(), ensure_ascii=False) + "\n", "utf-8")
    (release / "public.txt").write_text("\n".join(public_names()) + "\n", "utf-8")
