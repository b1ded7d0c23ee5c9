"""Explaining a completion or a match."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import LinkLensError, UsageError, require_at_least
from ..explanation.alignment import PredictedMatch
from ..explanation.completion import PredictedFact
from ..explanation.explain import explanation_of
from ..explanation.fields import differences as differences
from ..explanation.prediction import Prediction
from ..explanation.result import Explanation
from ..io.sources import listed
from ..model import Model, aligner, completer, predictor_of
from ..predictor import COMBINED
from .completion import query_of
from .updating import supposing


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
    without_attributes: str | Sequence[str] = (),
    around: str | Sequence[str] = (),
    top: int = 20,
    ranker: str | None = None,
    decisive: bool = False,
    test: bool = False,
    attention_only: bool = False,
    attention: str | None = None,
    with_facts: Sequence[tuple[str, str, str]] = (),
) -> Explanation:
    """What a completion (`head`, `tail`) or a match (`source`, `target`) rests on.

    Gives each entity's `top` most attended facts (0 for all), after taking the facts in `without` out of what
    the ranker reads. With `for_heads`, the head is explained as an answer for the tail, and with `reverse`
    the source as a match for the target. `around` adds a few more facts of each entity that it names.
    A match is also compared field by field, without the two entities' `without_attributes`. A completion
    can also be explained `with_facts` that the graph lacks, which may make its head or its tail a new entity.

    `decisive` searches for a few facts whose removal costs the answer its rank. `test` compares removing the
    most attended facts with removing others. `attention_only` is quick: it measures no effect and no rank.

    `combined` shows the path network's attention, where a model has one. `attention="kbgat"` shows KBGAT's.
    """
    require_at_least("top", top, 0)
    if attention_only and (decisive or test):
        raise UsageError("--attention-only measures nothing. Leave it out to use --decisive or --test.")
    ranker = predictor_of(model).ranker_name(ranker)
    _check_attention(attention, ranker, predictor_of(model).attention_names)
    attributes = list(dict.fromkeys(listed(without_attributes)))
    prediction: Prediction
    if source is not None and target is not None and head is None and tail is None:
        if with_facts:
            raise UsageError("--with adds facts for a completion. For a match, use `linklens update`.")
        pair = aligner(model).pair
        ends = pair.sources.find(source), pair.offset + pair.targets.find(target)
        prediction = PredictedMatch(aligner(model), ranker, *ends, reverse, attributes)
    elif head is not None and tail is not None and source is None and target is None:
        if attributes:
            raise UsageError("Only a match reads attributes. Leave --without-attribute out.")
        model = supposing(model, with_facts, [head, tail])
        predictor = completer(model)
        given, answer = map(predictor.graph.entities.find, (tail, head) if for_heads else (head, tail))
        query = replace(
            query_of(model, relation, references, wrong, saved), given=(given,), for_heads=for_heads
        )
        prediction = PredictedFact(predictor, ranker, query, answer, attention=attention)
    else:
        raise UsageError("Give --head and --tail for a completion, or --source and --target for a match.")
    explanation = explanation_of(
        prediction, without, top, listed(around), attention_only=attention_only, decisive=decisive, test=test
    )
    return replace(explanation, removed_attributes=attributes)


def _check_attention(asked: str | None, ranker: str, names: Sequence[str]) -> None:
    if asked is not None and asked not in names:
        raise LinkLensError(f"This model has no attention called {asked!r}.", f"Use {' or '.join(names)}.")
    if asked is not None and ranker not in (COMBINED, asked):
        raise UsageError(f"--attention {asked} goes with the ranker combined or {asked}, and not {ranker}.")
