"""The sentences that the terminal and the pages share. All plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

if TYPE_CHECKING:
    from linklens.engine import EntityProfile, Evaluation, Explanation, Report
    from linklens.engine.api import results as types

METRICS = {"mrr": "MRR", "hits@1": "Hits@1", "hits@3": "Hits@3", "hits@10": "Hits@10"}
BASELINES = {
    "fsrl": "entities like the example answers, whoever is asked about",
    "kbgat": "the relation's most frequent answers, whoever is asked about",
    "nmn": "names alone",
}
RANKERS = {"complex": "ComplEx", "pathnet": "Path network"}
PARTS = {
    "base": "to start with",
    "known fact": "because the graph holds this fact",
    "pathnet": "for the path network",
    "model": "for the paper's model",
    "names": "for the names",
    "attributes": "for the attributes",
    "neighbours": "for matched neighbours",
    "rivals": "for competing claims",
}
PURPOSES = {"kbgat": "missing links", "fsrl": "from a few examples", "nmn": "matches"}
# What a column can become, in the words of the report. The roles that are not here are called by their names.
ROLES = {
    "synonyms": "other names",
    "ignored": "not read",
    "negation": "marks the rows that are no facts",
    "truth": "marks the rows that are facts",
}
COUNTS_NAMED = 12
FEW_QUERIES = 100
FIELD_WIDTH = 120
SUITS = {"well": "suits it", "poorly": "suits it poorly", "no": "cannot train on it"}
NO_COUNTERPART = "probably no counterpart"
CONFIDENCE = (
    "Confidence is how often suggestions like this one were right, in a test on facts that training never "
    "saw. If your graph is nearly complete it is too high, and if much is missing it is too low."
)
PATH_FIGURES = (
    "A reason's figures count the facts that the graph has already, so they can be above or below the "
    "confidence, which weighs all the evidence for a fact that it lacks."
)
FACT_CONFIDENCE = (
    "Confidence is the chance that a fact is true, judged by the rest of the graph. It assumes that about "
    "one fact in a hundred is wrong."
)
CLAIM_CONFIDENCE = (
    "Confidence is the chance that a claim is true, judged by the rest of the graph. It assumes that about "
    "half of the claims are wrong."
)
KNOWN_FACT = (
    "The graph holds this fact, so it ranks above every suggestion. The effects leave that bonus out."
)
SHARES = (
    "A field raises the score if its values are as alike as those of other matches, and lowers it if not. "
    "A field that is not given counts 0."
)
EFFECT = (
    "Effect is the score with a fact minus the score without it. "
    "Nothing is retrained, so the learned vectors still remember a removed fact."
)


def ranker(name: str) -> str:
    return RANKERS.get(name) or (name.upper() if name in BASELINES else name.capitalize())


def baseline(summary: types.Summary) -> str:
    return "shared seed neighbours" if summary.settings.get("names") == "none" else BASELINES[summary.model]


def rankers(summary: types.Summary) -> str:
    evidence = (
        "names, attributes and matched neighbours" if summary.model == "nmn" else "paths and neighbourhoods"
    )
    second = " ComplEx is a second way of scoring KBGAT's vectors." if summary.model == "kbgat" else ""
    if summary.settings.get("pathnet"):
        second += " The path network follows chains of facts from the entity that you ask about."
    return (
        f"Combined is a weighted sum of the others. {ranker(summary.model)} is the paper's model.{second} "
        f"Evidence goes by {evidence}. The baseline is {baseline(summary)}."
    )


def rank_by(name: str) -> str:
    return f"{ranker(name)} rank"


def count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def duration(seconds: float) -> str:
    return count(round(seconds / 60), "minute") if seconds >= 90 else count(round(seconds), "second")


def time_left(seconds: float) -> str:
    """The time that is left, rounded because it is only an estimate."""
    if seconds < 5:
        return "A few seconds left"
    return f"About {duration(5 * round(seconds / 5))} left"


def unmeasured(evaluation: Evaluation) -> str:
    listed = some_of(evaluation.unmeasured, COUNTS_NAMED)
    return f"Not measured, because no test fact has them: {listed}." if listed else ""


def some_of(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def description(entity: EntityProfile) -> dict[str, list[str]]:
    own = {"Type": entity.types, "Also called": entity.names}
    return {name: values for name, values in own.items() if values} | entity.attributes


def by_relation(entity: EntityProfile) -> dict[str, list[tuple[str, str]]]:
    """The id and the label at the other end of each fact. A relation that leads here is "… → it"."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for own in entity.facts:
        if own.head == entity.id:
            groups.setdefault(own.relation_label, []).append((own.tail, own.tail_label))
        else:
            groups.setdefault(f"… → {own.relation_label} → it", []).append((own.head, own.head_label))
    return groups


def standing(result: Explanation) -> str:
    parts = [
        f"{plus_or_minus(value)} {PARTS.get(part, f'for the {part}')}"
        for part, value in result.score_parts.items()
    ]
    score = f"score {result.score:.2f}"
    if len(parts) > 1:
        score += f". That is the sum of {', '.join(parts[:-1])} and {parts[-1]}"
    if result.rank is None:
        return f"By {ranker(result.ranker)}, {score}."
    return f"Rank {result.rank:,}{_among_suggestions(result)} by {ranker(result.ranker)}, with {score}."


def _among_suggestions(result: Explanation) -> str:
    """Known facts come first, so the best suggestion for a hub may have a rank in the hundreds."""
    place = result.rank_among_new
    return "" if place in (None, result.rank) else f" (#{place:,} among suggestions)"


def plus_or_minus(value: float) -> str:
    """A part of a score. Its sign shows that the parts are added up, so one may be larger than the whole."""
    return f"{value:+z.2f}".replace("-", "−")


def confidence(row: types.Completion) -> str:
    return "" if row.confidence is None else percent(row.confidence)


def how_to_read(rows: Sequence[types.Completion]) -> str:
    if any(row.confidence is not None for row in rows):
        return f"{CONFIDENCE} {PATH_FIGURES}"
    if all(row.known for row in rows):
        return "The data holds these facts already, so they need no confidence."
    return "The best answers come first. This model cannot say how likely each one is."


def scoring(row: types.Completion, by: str) -> str:
    words = f"{ranker(by)} gives it a score of {row.score:.2f}, which only serves to order the answers."
    if row.contributions:
        words += " That is the sum of the parts below."
    if row.shortlist:
        words += f" To save time, the slow rankers saw only the {row.shortlist:,} likeliest candidates."
    return f"{words} The ranks count known facts too." if len(row.ranks) > 1 else words


def scoring_table(row: types.Completion) -> list[list[str]]:
    """Its rank under each ranker, and each part of its score. The first line is the heading."""
    lines = [["Ranker", "Rank", "Part of the score"]]
    for name in dict.fromkeys([*row.ranks, *row.contributions]):
        rank, part = row.ranks.get(name), row.contributions.get(name)
        lines.append([ranker(name), f"{rank:,}" if rank else "", "" if part is None else plus_or_minus(part)])
    return lines if row.contributions else [line[:2] for line in lines]


def most_telling(result: Explanation) -> list[types.Edge]:
    """The facts that have an effect, once each. Those that raise the score come first, by their effect."""
    facts = {(edge.head, edge.relation, edge.tail): edge for edge in result.edges if edge.effect}
    return sorted(facts.values(), key=lambda edge: ((edge.effect or 0) < 0, -abs(edge.effect or 0)))


def effect(value: float) -> str:
    amount = f"{abs(value):.2f}" if abs(value) >= 0.005 else "less than 0.01"
    return f"{'raises' if value > 0 else 'lowers'} the score by {amount}"


def shortened(label: str, width: int) -> str:
    return label if _fitting(label, width) == len(label) else f"{label[: _fitting(label, width - 1)]}…"


def wrapped(label: str, width: int, most: int) -> list[str]:
    """At most so many lines, which end between words where they can."""
    fitting = _fitting(label, width)
    if most == 1 or fitting == len(label):
        return [shortened(label, width)]
    end = space if (space := label.rfind(" ", 0, fitting + 1)) > 0 else fitting
    return [label[:end], *wrapped(label[end:].lstrip(), width, most - 1)]


def _fitting(label: str, width: int) -> int:
    """How many of its characters fit. A Chinese one takes the room of two letters."""
    return sum(end <= width for end in accumulate(1 + (east_asian_width(letter) in "WF") for letter in label))


def size(data: Report | types.Summary | types.ImportedGraph) -> str:
    if not data.triples:  # tables of records need none
        return f"{data.entities:,} entities"
    return f"{data.entities:,} entities, {count(data.relations, 'relation')}, {count(data.triples, 'fact')}"


def descriptions(report: Report) -> list[str]:
    """A line on the types and one on the attributes, each with how many entities have it."""
    lines = []
    for title, counts in {"Types": report.types, "Attributes": report.attributes}.items():
        named = [f"{name} ({number:,})" for name, number in counts.items()]
        if len(named) > COUNTS_NAMED:
            named[COUNTS_NAMED:] = [f"and {len(named) - COUNTS_NAMED:,} more"]
        if named:
            lines.append(f"{title}: {', '.join(named)}.")
    return lines


def role(column: types.ColumnRole) -> str:
    name = ROLES.get(column.role, column.role)
    return f"{name} ({column.detail})" if column.detail else name


def labels_of(found: types.Fact) -> list[str]:
    return [found.head_label, found.relation_label, found.tail_label]


def described(entity: types.Entity) -> str:
    parts = {"type": entity.types, "also called": entity.names} | entity.attributes
    filled = [f"{name}: {shortened(', '.join(values), 50)}" for name, values in parts.items() if values]
    return "; ".join(filled[:COUNTS_NAMED])


def band(degrees: types.DegreeBand) -> str:
    return f"{degrees.least:,}–{degrees.most:,}" if degrees.most > degrees.least else f"{degrees.least:,}"


def suitability(found: types.Suitability) -> str:
    return f"{found.model.upper()} {SUITS[found.suits]}. {found.reason}"


def status(completion: types.Completion) -> str:
    return "known, held out" if completion.held_out else "known" if completion.known else ""


def percent(chance: float) -> str:
    """Rounding never claims certainty."""
    return "<1%" if chance < 0.005 else ">99%" if chance >= 0.995 else f"{chance:.0%}"


def lacks_counterpart(match: types.Match) -> bool:
    return match.rank == 1 and match.no_counterpart > 0.5


def imported(result: types.Imported) -> str:
    known = f" Repeated or in force already: {result.unchanged:,}." if result.unchanged else ""
    return " ".join([f"Imported {count(result.added, 'decision')}.{known}", *result.notes])


def left_out(result: types.Exported) -> str:
    return f" Left out for their verdict: {result.left_out:,}." if result.left_out else ""


def encoded(ids: int) -> str:
    return f"Ids written with codes such as %20, in place of characters that SSSOM tools refuse: {ids:,}."


def reliability(evaluation: Evaluation) -> str:
    if not (figures := evaluation.confidence.get("combined")):
        return ""
    confident = (
        f"the {count(int(figures['confident']), 'match', 'es')} with 90% confidence or more were "
        f"{figures['precision']:.1%} right and found {figures['coverage']:.1%} of the true pairs"
    )
    return (
        "With a quarter of the test targets struck from Combined's lists, "
        f"{confident if figures['confident'] else 'no match had 90% confidence'}. "
        f"Calibration error: {figures['calibration_error']:.3f}."
    )


def question_of(wrong: types.Mistake) -> str:
    ends = ("?", wrong.tail_label) if wrong.for_heads else (wrong.head_label, "?")
    return f"{ends[0]} → {wrong.relation_label} → {ends[1]}"


def answer_of(wrong: types.Mistake) -> str:
    return wrong.head_label if wrong.for_heads else wrong.tail_label


def fact(stored: types.Fact) -> str:
    return f"{stored.head_label} → {stored.relation_label} → {stored.tail_label}"


def coverage(side: types.Side) -> str:
    if not side.facts_read:
        return f"{side.label}: this ranker reads none of its facts."
    share = "" if side.attention_shown is None else f", {side.attention_shown:.0%} of its attention"
    return f"{side.label}: {side.facts_shown:,} of the {count(side.facts_read, 'fact')} read{share}."


def flow(result: Explanation, for_heads: bool) -> str:
    start, end = (side.label for side in result.sides[:: -1 if for_heads else 1])
    shares = [path.attention for path in result.paths if path.attention is not None]
    if not shares:
        return (
            f"The path network found no path that speaks for {end}. "
            "It goes by what sort of entity that is, and by how often it is an answer."
        )
    carry = "The strongest path carries" if len(shares) == 1 else f"The {len(shares)} strongest paths carry"
    others = " Any other path was found by Evidence." if len(shares) < len(result.paths) else ""
    return f"Attention flows from {start} to {end}. {carry} {percent(sum(shares))} of it.{others}"


def before_and_after(before: Explanation | None, after: Explanation) -> str:
    if before is None:
        return f"rank {after.rank:,}{_among_suggestions(after)}, score {after.score:.3f}"
    return f"rank {before.rank:,} → {after.rank:,}, score {before.score:.3f} → {after.score:.3f}"


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if abs(value) >= 0.05 else "0"


def compared(field: types.ComparedField) -> list[str]:
    values = (shortened("; ".join(own), FIELD_WIDTH) for own in (field.source, field.target))
    return [field.name, *values, "" if field.share is None else signed(field.share)]


def taken_away(result: Explanation) -> str:
    counts = {"fact": len(result.removed), "attribute": len(result.removed_attributes)}
    return " and ".join(count(number, noun) for noun, number in counts.items() if number)


def figures(edge: types.Edge | types.TwoHopEdge) -> list[str]:
    """Its attention and its effect, where it has them."""
    return [
        "" if edge.attention is None else f"{edge.attention:.1%}",
        "" if edge.effect is None else f"{edge.effect:+.3f}",
    ]


def measures(edge: types.Edge | types.TwoHopEdge) -> str:
    named = zip(("attention", "effect"), figures(edge), strict=True)
    return ", ".join(f"{name} {figure}" for name, figure in named if figure)


def fact_table(result: Explanation) -> list[list[str]]:
    readers = {side.side: side.label for side in result.sides}
    rows = [[readers.get(edge.side, "A path"), fact(edge), *figures(edge)] for edge in result.edges]
    rows += [[each.label, fact(edge), *figures(edge)] for each in result.opened for edge in each.edges]
    return [["Read by", "Fact", "Attention", "Effect"], *rows]


def pair_attention(pair: types.NeighbourPair) -> str:
    return f"{pair.source_label} gives {pair.target_label} {pair.attention:.0%} of its attention"


def agreement(result: Explanation) -> str:
    attended = max(result.edges, key=lambda edge: edge.attention or 0)
    telling = max(result.edges, key=lambda edge: abs(edge.effect or 0))
    if not telling.effect:
        return "None of these facts has an effect on the score."
    if fact(attended) == fact(telling):
        return f"The most attended fact also has the largest effect: {fact(attended)} ({measures(attended)})."
    return (
        f"The most attended fact is {fact(attended)} ({measures(attended)}). "
        f"The largest effect is another's: {fact(telling)} ({measures(telling)})."
    )


def more_about(opened: types.Opened) -> str:
    if not opened.edges:
        return f"{opened.label}: this ranker reads no more of its facts."
    return f"{opened.label}: {count(len(opened.edges), 'more fact')}."


def decisive(found: types.Decisive) -> str:
    if not found.facts:
        return (
            f"No small set was found: a search among {count(found.facts_tried, 'fact')}, taking out up to "
            f"{found.limit} at once, did not cost it rank {found.rank:,}."
        )
    these = "this fact" if len(found.facts) == 1 else f"these {len(found.facts)} facts"
    behind = f", behind {found.overtaken_by.label}" if found.overtaken_by else ""
    return f"Without {these} it falls to rank {found.rank:,}{behind}."


def attention_test(test: types.AttentionTest) -> str:
    if test.verdict == "too few facts":
        return "There are too few facts for a test: a random choice would take much the same ones."
    own, draws = test.fall_by_attention, test.falls_at_random
    as_bad = sum(draw >= own for draw in draws)
    return (
        f"Attention does {test.verdict} here. Without the {count(len(test.facts), 'most attended fact')} "
        f"the score {change(own)}, and {as_bad} of {len(draws)} random choices cost it as much or more. "
        f"Without those with the largest effects it {change(test.fall_by_effect)}."
    )


def change(fall: float) -> str:
    return f"{'falls' if fall > 0 else 'rises'} by {abs(fall):.3g}" if fall else "stays the same"


def attention_overall(name: str, figures: Mapping[str, float]) -> str:
    lead, error = figures["fall_by_attention"] - figures["fall_at_random"], figures["standard_error"]
    outcome = "does better than" if lead > 2 * error else "is not shown to do better than"
    return f"{ranker(name)}: attention {outcome} random, at {lead:+.3f} with a standard error of {error:.3f}."


def verdict(summary: types.Summary) -> str:
    """It judges `combined`, since that is who answers unless a user chooses otherwise."""
    if (judged := summary.verdict) is None:
        cause = "There were too few known pairs" if summary.model == "nmn" else "The data was too small"
        return f"{cause} to hold a test part out, so this model has not been measured."
    combined, own, plain = (judged.results[name] for name in ("combined", summary.model, "baseline"))
    metric, outcome = judged.metric, "does not beat" if judged.loses else "beats"
    sentences = [
        f"Combined {outcome} the baseline ({baseline(summary)}): "
        f"{metric.upper()} {combined[metric]:.3f} against {plain[metric]:.3f}.",
        f"{ranker(summary.model)} alone has {own[metric]:.3f}.",
    ]
    if metric == "f1":
        sentences.append(
            f"At a confidence of 50%, Combined finds {combined['recall']:.0%} of the test pairs, and "
            f"{combined['precision']:.0%} of its matches for their sources are right. "
            "Wrong matches of sources that have no partner are not counted."
        )
    if (queries := judged.protocol.queries) < FEW_QUERIES:
        sentences.append(f"The test has only {count(queries, 'question')}, so these figures are rough.")
    if summary.stopped_early:
        sentences.append("Training was stopped early.")
    return " ".join(sentences)
