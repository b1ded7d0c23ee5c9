"""Checking a decisions file against the graphs, itself and the workspace. It goes in whole or not at all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..errors import LinkLensError, Message
from ..graph.decision import Decision
from ..graph.graph import GraphPair
from ..io.inputs import File
from ..io.mappings import read_decisions
from ..io.reader import Reader, SkippedLine
from ..io.sources import Reading
from ..store.decision_log import DecisionLog
from ..store.log_state import LogState
from .rescoring import Decided

PROBLEMS_NAMED = 10
_WOULD_REPLACE = Message("--overrule", page="overruling") + " would replace"


@dataclass(frozen=True)
class Imported:
    added: int
    unchanged: int  # in force already, or repeated in the file
    passed_over: int = 0  # lines that do not say whether two entities are the same
    notes: list[str] = field(default_factory=list)


class Refused(LinkLensError):
    def __init__(self, path: File, problems: Sequence[SkippedLine]) -> None:
        self.problems = sorted(problems, key=lambda problem: problem.line)
        named = [f"line {problem.line}: {problem.reason}" for problem in self.problems[:PROBLEMS_NAMED]]
        more = [str(problem.line) for problem in self.problems[PROBLEMS_NAMED:]]
        if more:
            named.append(f"and lines {', '.join(more[:100])}{' and more' if len(more) > 100 else ''}")
        remedy = Message(f"Mend {'; '.join(named)}.", page="Mend the lines that are listed, and try again.")
        super().__init__(f"Nothing was imported from {path.name}.", remedy)


def import_file(
    pair: GraphPair, log: DecisionLog, path: File, encoding: str | None, overrule: bool, curator: str = ""
) -> Imported:
    reader = Reader(Reading(encoding))
    listed, passed_over = read_decisions(reader, path, (pair.sources, pair.targets), log.dataset)
    if not (listed or passed_over or reader.skipped):
        raise LinkLensError(f"Found no decisions in {path.name}.", "Each line needs a source and a target.")
    listed = [(line, replace(decision, cardinality=pair.cardinality)) for line, decision in listed]
    for line, problem in _contradictions(pair, listed):
        reader.skip(path, line, problem)
    said, set_aside = {_gist(decision) for _, decision in listed}, set[Decision]()

    def new_in(state: LogState) -> list[Decision]:
        new, problems = dict[tuple[object, ...], Decision](), list(reader.skipped)
        seeds = _seeds_by_end(pair, state)
        set_aside.clear()
        for line, decision in listed:
            in_force = state.standing(decision.source).decisions
            if _gist(decision) in map(_gist, in_force):
                continue
            holder = state.holders.get(decision.target or "")
            in_force += state.standing(holder).decisions if holder else []
            clashes = {
                other: f"the workspace has {_in_words(pair, other)}"
                for other in in_force
                if _clash(decision, other)
            }
            for seed in (*seeds[0, decision.source], *seeds[1, decision.target]):
                if decision.verdict == "unsure" or not _clash(decision, seed):
                    continue
                set_aside.add(seed)
                # A file that itself calls the seed wrong leaves no doubt of what is meant.
                if said.isdisjoint([(*_gist(seed)[:2], "rejected"), (seed.source, None, "no counterpart")]):
                    clashes[seed] = f"the model has {_in_words(pair, seed, 'a seed')}"
            for other, words in clashes.items():
                if not overrule:
                    problems.append(SkippedLine(path.name, line, f"{words}, which " + _WOULD_REPLACE))
                elif other.source != decision.source:
                    # First, so that a line about that source has the last word.
                    freeing = replace(decision, source=other.source, verdict="rejected")
                    new = {_gist(freeing): freeing} | new
            new.setdefault(_gist(decision), decision)
        if problems:
            raise Refused(path, list(dict.fromkeys(problems)))
        return list(new.values())

    stored = {_gist(decision) for decision in log.record("import", curator, new_in)}
    added = len(stored & said)
    if set_aside:
        reader.notes.append(f"Seeds of the model that no longer hold: {len(set_aside):,}.")
    if unread := [repr(each.column) for each in reader.columns if each.role == "ignored"]:
        reader.notes.append(f"Columns that are not read: {', '.join(unread)}.")
    return Imported(added, len(listed) - added, passed_over, reader.notes)


def _contradictions(pair: GraphPair, listed: list[tuple[int, Decision]]) -> Iterator[tuple[int, str]]:
    about: dict[tuple[str, str | None], dict[tuple[object, ...], tuple[int, Decision]]] = {}
    for line, decision in listed:
        keys: list[tuple[str, str | None]] = [("source", decision.source)]
        if decision.verdict == "accepted":
            keys.append(("target", decision.target))
        earlier = (each for key in keys for each in about.setdefault(key, {}).values())
        if found := next((each for each in earlier if _clash(decision, each[1])), None):
            yield line, f"it contradicts line {found[0]}, which has {_in_words(pair, found[1])}"
        for key in keys:
            about.setdefault(key, {}).setdefault(_gist(decision), (line, decision))


def _seeds_by_end(pair: GraphPair, state: LogState) -> dict[tuple[int, str | None], list[Decision]]:
    """The seeds in force, as acceptances: under (0, their source) and under (1, their target)."""
    found, ids = defaultdict[tuple[int, str | None], list[Decision]](list), pair.joint_names[0]
    for ends in Decided.of(pair, state).seeds.tolist():
        seed = Decision(ids[ends[0]], ids[ends[1]], "accepted", cardinality=pair.cardinality)
        for side, end in enumerate(ends):
            found[side, ids[end]].append(seed)
    return found


def _gist(decision: Decision) -> tuple[object, ...]:
    return decision.source, decision.target, decision.verdict


def _clash(one: Decision, other: Decision) -> bool:
    verdicts, same_target = {one.verdict, other.verdict}, one.target == other.target
    if one.source != other.source:
        return verdicts == {"accepted"} and same_target and not one.shares_its_target
    if "rejected" in verdicts:
        return "accepted" in verdicts and same_target
    return _gist(one) != _gist(other) and not (verdicts == {"accepted"} and one.keeps_other_targets)


def _in_words(pair: GraphPair, decision: Decision, status: str = "") -> str:
    source, status = pair.source.entities.label_of(decision.source), status or decision.verdict
    if decision.target is None:
        return f"{source!r} as {status}"
    return f"{source!r} and {pair.target.entities.label_of(decision.target)!r} as {status}"
