"""The public calls. Entities and relations are named by id, or by a label that is unique."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from .checkpoint.measurements import Evaluation
from .completion import discovery
from .completion.fsrl.predictor import FewShotPredictor
from .completion.predictor import NamedPairs, Question, Topic
from .errors import LinkLensError, require_at_least
from .explanation.alignment import PredictedMatch
from .explanation.completion import PredictedFact
from .explanation.explain import explanation_of, measure_explanations
from .explanation.prediction import Prediction
from .explanation.result import Explanation
from .fitting import Plan, train_model
from .graph.vocabulary import tidy
from .io.sources import Data, Location, ReadingOptions, Sources, listed
from .model import Model, aligner, completer, linker, load_model, predictor_of
from .results import Completions, Matches
from .store.checkpoints import checkpoint_path
from .store.database import workspace_database
from .store.fact_log import RelationLog
from .training.progress import reporter_for

EXPLAINED_QUERIES = 100


def train(
    model: str,
    *data: Data,
    out: Location | None = None,
    preset: str = "default",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    device: str = "auto",
    minutes: float | None = None,
    dataset: str | None = None,
    accepted: bool = False,
    resume: bool = False,
    progress: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """Train "fsrl", "kbgat" or "nmn", measure it on held-out data, and write it to `out` if that is given.

    The data is read as by `inspect`. `accepted` adds the facts accepted in the app for the dataset. `resume`
    goes on from the last step saved beside `out`. After Ctrl-C, the best model so far is returned and
    written.
    """
    plan = Plan(model, preset, settings or {}, seed, device, minutes, dataset, accepted)
    destination = None if out is None else Path(out)
    return train_model(plan, Sources.of(data, **reading), destination, resume, reporter_for(progress))


def load(checkpoint: Location, *, device: str = "auto") -> Model:
    """Open a checkpoint file, or "demo:fsrl", "demo:kbgat" or "demo:nmn"."""
    return load_model(checkpoint_path(os.fspath(checkpoint)), device)


def evaluate(
    model: Model,
    *,
    shots: int | None = None,
    max_candidates: int | None = None,
    explanations: bool = False,
    queries: int | None = None,
) -> Evaluation:
    """Every ranker's metrics on the test part. FSRL takes 3 shots and full candidate lists unless told.

    `explanations` adds, for a sample of 100 `queries`, the fall in MRR from removing five facts chosen by
    attention, by effect and at random.
    """
    if queries is not None and not explanations:
        raise LinkLensError("--queries is the size of the sample for --explanations. Give both, or neither.")
    require_at_least("queries", queries, 1)
    if model.summary.model != "fsrl" and (shots is not None or max_candidates is not None):
        raise LinkLensError("--shots and --max-candidates apply to FSRL alone. Leave them out.")
    require_at_least("shots", shots, 1)
    require_at_least("max-candidates", max_candidates, 2)
    evaluation = predictor_of(model).evaluate(shots, max_candidates)
    if evaluation is None:
        more = "with more known pairs" if model.summary.model == "nmn" else "on more facts"
        raise LinkLensError(f"This model's data was too small to hold a test part out. Train {more}.")
    if not explanations:
        return evaluation
    falls = measure_explanations(predictor_of(model), queries or EXPLAINED_QUERIES, shots, max_candidates)
    return replace(evaluation, explanations=falls)


def complete(
    model: Model,
    *,
    head: str | Sequence[str] = (),
    tail: str | Sequence[str] = (),
    relation: str | None = None,
    references: Sequence[tuple[str, str]] = (),
    wrong: Sequence[tuple[str, str]] = (),
    saved: str | None = None,
    likely_heads: int | None = None,
    new_only: bool = False,
    top: int = 10,
    ranker: str | None = None,
) -> Completions:
    """Rank all entities as tails for each `head`, or as heads for each `tail`. `top=0` keeps them all.

    `new_only` leaves out the facts that the data holds. Given one `head`, one `tail` and no `relation`, KBGAT
    ranks the relations between them.

    FSRL also takes `wrong` examples; a relation `saved` in the app, to which other examples add; and, in
    place of `head`, up to `likely_heads` entities (0 for all) that are like the references' heads.
    """
    predictor = completer(model)
    require_at_least("top", top, 0)
    require_at_least("likely-heads", likely_heads, 0)
    ranker = predictor.ranker_name(ranker)
    heads, tails = listed(head), listed(tail)
    given = [predictor.graph.entities.find(name) for name in heads + tails]
    if len(heads) == len(tails) == 1 and not (relation or references or wrong or saved or likely_heads):
        able = linker(model, "Asking for the relation between two entities")
        return discovery.relations_between(able, given[0], given[1], top, ranker, new_only)
    if bool(heads) + bool(tails) + (likely_heads is not None) != 1:
        raise LinkLensError(
            "Give either --head or --likely-heads, to ask for tails, or --tail, for heads. "
            "One --head and one --tail, with no --relation, ask for the relation."
        )
    topic = _topic(model, relation, references, wrong, saved)
    if likely_heads is not None:
        if not isinstance(predictor, FewShotPredictor):
            raise LinkLensError(
                "--likely-heads goes by reference pairs, so it needs an FSRL model. Give --head."
            )
        given = predictor.likely_given(topic, False)[: likely_heads or None]
    return predictor.complete(topic, given, bool(tail), top, ranker, new_only)


def discover(model: Model, *, relation: str, top: int = 20, ranker: str | None = None) -> Completions:
    """KBGAT's likeliest missing facts of a relation, over the whole graph. `top=0` keeps ten a head."""
    predictor = linker(model, "Discovering missing facts")
    require_at_least("top", top, 0)
    return discovery.discover(
        predictor, predictor.graph.relations.find(relation), top, predictor.ranker_name(ranker)
    )


def align(
    model: Model,
    *,
    source: str | None = None,
    target: str | None = None,
    reverse: bool = False,
    top: int = 1,
    ranker: str | None = None,
) -> Matches:
    """The best targets for `source`, or the best sources for `target`.

    Given neither, it answers for each source that is no training seed, or in `reverse` for each such target.
    """
    predictor = aligner(model)
    require_at_least("top", top, 0)
    pair, entity = predictor.pair, None
    if source is not None:
        if target is not None or reverse:
            raise LinkLensError(
                "--source asks for targets, and --target and --reverse for sources. "
                "Give one of them, or use explain for a pair."
            )
        entity = pair.sources.find(source)
    elif target is not None:
        entity, reverse = pair.offset + pair.targets.find(target), True
    return predictor.align(entity, reverse, top, predictor.ranker_name(ranker))


def explain(
    model: Model,
    *,
    head: str | None = None,
    tail: str | None = None,
    relation: str | None = None,
    references: Sequence[tuple[str, str]] = (),
    wrong: Sequence[tuple[str, str]] = (),
    saved: str | None = None,
    for_heads: bool = False,
    source: str | None = None,
    target: str | None = None,
    reverse: bool = False,
    without: Sequence[tuple[str, str, str]] = (),
    around: str | Sequence[str] = (),
    top: int = 20,
    ranker: str | None = None,
    decisive: bool = False,
    test: bool = False,
    attention_only: bool = False,
) -> Explanation:
    """What a completion (`head`, `tail`) or a match (`source`, `target`) rests on.

    Gives each entity's `top` most attended facts (0 for all), after taking the facts in `without` out of what
    the ranker reads. With `for_heads`, the head is explained as an answer for the tail, and with `reverse`
    the source as a match for the target. `around` adds a few more facts of each entity that it names.

    `decisive` searches for a few facts whose removal costs the answer its rank. `test` compares removing the
    most attended facts with removing others. `attention_only` is quick: it measures no effect and no rank.
    """
    require_at_least("top", top, 0)
    if attention_only and (decisive or test):
        raise LinkLensError("--attention-only measures nothing. Leave it out to use --decisive or --test.")
    ranker = predictor_of(model).ranker_name(ranker)
    prediction: Prediction
    if source is not None and target is not None and head is None and tail is None:
        pair = aligner(model).pair
        ends = pair.sources.find(source), pair.offset + pair.targets.find(target)
        prediction = PredictedMatch(aligner(model), ranker, *ends, reverse)
    elif head is not None and tail is not None and source is None and target is None:
        predictor = completer(model)
        given, answer = map(predictor.graph.entities.find, (tail, head) if for_heads else (head, tail))
        question = Question(_topic(model, relation, references, wrong, saved), given, for_heads)
        prediction = PredictedFact(predictor.graph, predictor.rankers, ranker, question, answer)
    else:
        raise LinkLensError("Give --head and --tail for a completion, or --source and --target for a match.")
    return explanation_of(
        prediction, without, top, listed(around), attention_only=attention_only, decisive=decisive, test=test
    )


def _topic(
    model: Model, relation: str | None, right: NamedPairs, wrong: NamedPairs, saved: str | None
) -> Topic:
    predictor = completer(model)
    if saved is None:
        return predictor.topic(relation, right, wrong)
    stored, notes = (
        RelationLog(workspace_database()).find(model.summary.dataset, saved).within(predictor.graph)
    )
    topic = predictor.topic(
        relation or stored.relation, [*stored.references, *right], [*stored.wrong, *wrong]
    )
    return replace(topic, name=topic.name or tidy(saved), notes=(*topic.notes, *notes))
