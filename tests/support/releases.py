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
from graphs import TINY, club_facts, question, train_records, twin_graphs, two_shops, write_rows, write_twins

from linklens import engine
from linklens.app.cli.commands import commands
from linklens.engine.graph.decision import Decision
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import ReadingOptions, Sources
from linklens.engine.model import TASKS
from linklens.engine.store import graphs, sign_out_log
from linklens.engine.store.audit_log import AuditLog, AuditPlan
from linklens.engine.store.checkpoints import list_checkpoints
from linklens.engine.store.database import workspace_database
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.fact_log import FactLog
from linklens.engine.store.relation_log import RelationLog, SavedRelation
from linklens.engine.store.workspace import checkpoints_folder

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
    lines += [f"Model.{name}" for name, part in vars(engine.Model).items() if isinstance(part, property)]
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
        out = checkpoints_folder() / f"{model}.lens"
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


def store_described_graphs(scratch):
    """Types and attributes, an updated model, and every other kind of entry in the logs."""
    facts, database = write_rows(scratch / "typed.tsv", club_facts()), workspace_database()
    ids = sorted({entity for fact in club_facts() for entity in fact[::2]})
    rows = [(entity, *entity.split(), f"2020-01-{1 + at % 28:02}") for at, entity in enumerate(ids)]
    nodes = write_rows(scratch / "nodes.tsv", [("id", "kind", "number", "since"), *rows])
    reading = {"nodes": nodes, "attribute": ["number", "since"]}
    graphs.keep("typed", Sources.of([facts], **reading), engine.inspect(facts, **reading))
    typed = engine.train("kbgat", facts, settings=TINY["kbgat"], device="cpu", **reading)
    verdicts = {("guest", "has town", "town 1"): "accepted", ("person 1", "has food", "food 1"): "rejected"}
    FactLog(database, "typed").decide("second curator", verdicts, "a note", new_entities=["guest"])
    engine.update(typed, accepted=True, out=checkpoints_folder() / "updated.lens")

    for name, table in zip(("ours", "theirs"), two_shops(40, 30), strict=False):
        table.to_csv(scratch / f"{name}.csv", index=False)
    tables, out = [scratch / "ours.csv", scratch / "theirs.csv"], checkpoints_folder() / "records.lens"
    graphs.keep("shops", Sources.of(tables), engine.inspect(*tables))
    train_records(*tables, out=out, cardinality="one-to-many")
    both = [Decision("L1", target, "accepted", cardinality="one-to-many") for target in ("R1", "R21")]
    DecisionLog(database, "shops").review("second curator", both, {})
    AuditLog(database, "shops").begin(AuditPlan("0a1b2c3d", "combined", 1, 0.95, 60))
    sign_out_log.record(database, "an ended sign-in")


def read_described_graphs():
    updated, records = (
        engine.load(list_checkpoints()[name], device="cpu") for name in ("updated", "records")
    )
    database, asked = workspace_database(), {"head": "guest", "relation": "has team", "top": 1}
    reports = [read_dataset(graphs.find(name).sources).report for name in ("typed", "shops")]
    return {
        "imports": [(each.entities, each.triples, each.types, each.attributes) for each in reports],
        "summaries": [asdict(model.summary) for model in (updated, records)],
        "entities": [model.entities.to_dict("records")[:3] for model in (updated, records)],
        "answer": asdict(engine.complete(updated, **asked).completions[0]),
        "doubt": asdict(engine.check(updated, top=1).facts[0]),
        "match": asdict(engine.align(records, source="L2").matches[0]),
        "fields": list(map(asdict, engine.explain(records, source="L2", target="R2").fields)),
        "verdicts": asdict(FactLog(database, "typed").verdicts()),
        "decisions": list(map(asdict, DecisionLog(database, "shops").state().decisions)),
        "audits": list(map(asdict, AuditLog(database, "shops").since(0, "0a1b2c3d"))),
        "signed out": sign_out_log.is_recorded(database, "an ended sign-in"),
    }


def read_the_workspace():
    models = {name: engine.load(list_checkpoints()[name], device="cpu") for name in TINY}
    kept = graphs.find("club")
    found = {
        "graph": [sorted(graphs.names()), kept.triples, asdict(kept.sources.graphs[0].reading)],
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
    if "typed" in graphs.names():  # 0.1.0 had none of these
        found["described"] = read_described_graphs()
    return json.loads(json.dumps(found, default=str))


if __name__ == "__main__":
    (release := FOLDER / version("linklens")).mkdir()
    os.environ.update(LINKLENS_WORKSPACE=str(release / "workspace"), DATABASE_URL="")
    with tempfile.TemporaryDirectory() as folder:
        store_a_workspace(Path(folder))
        store_described_graphs(Path(folder))
    (release / "read.json").write_text(json.dumps(read_the_workspace(), ensure_ascii=False) + "\n", "utf-8")
    (release / "public.txt").write_text("\n".join(public_names()) + "\n", "utf-8")
