"""The tour of the demo. Each figure in a story comes from the explanation, and tests hold the rest to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import wording
from .examples import A_FAILURE, FEW_EXAMPLES, TWO_LANGUAGES, Parameters

if TYPE_CHECKING:
    from linklens.engine import Explanation


@dataclass(frozen=True)
class Stop:
    title: str
    story: Callable[[Explanation], str]
    parameters: Parameters


def _few_examples(result: Explanation) -> str:
    pairs = ", ".join(f"{pair.head_label} → {pair.tail_label}" for pair in result.references)
    return (
        f"FSRL was given only {pairs}. For Peru it ranks Spanish #{result.rank}. Below are the facts that it "
        "read. A wider line got more attention. A blue one raises the score and a red one lowers it, which "
        "was measured by taking that fact out."
    )


def _test(result: Explanation) -> str:
    assert result.test is not None
    return (
        f"The widest lines are not the most strongly coloured. {wording.agreement(result)} Under the figure, "
        f"removing the most attended facts is set against chance: attention does {result.test.verdict}."
    )


def _missing_link(result: Explanation) -> str:
    return (
        f"The data lacks Japan among Peru's customers. Of all entities, KBGAT ranks it #{result.rank}. It "
        "reads each one's facts, and some two hops away (dashed). Switch the layer and the head: the widths "
        "change, and the colours stay. Click a name to open its neighbours."
    )


def _flow(result: Explanation) -> str:
    assert result.test is not None
    return (
        f"The path network ranks Brazil #{result.rank} among Peru's customers. Its attention flows from Peru "
        "along facts to that answer, and here the widest line is also the bluest. Step through the layers to "
        f"watch it travel. In the same test as before, it does {result.test.verdict}."
    )


def _contrast(result: Explanation) -> str:
    return (
        "Change the relation to “borders”, and the attention moves from trade to the shared border and the "
        "Amazon basin. Then switch Attention to KBGAT, and change the relation again. Its lines keep their "
        "widths, because KBGAT's attention never sees the question."
    )


def _what_if(result: Explanation) -> str:
    assert result.decisive is not None
    lines = ", and then ".join(map(wording.fact, result.decisive.facts))
    return (
        f"A click takes a fact out. Click {lines}. Brazil falls from rank {result.rank} to "
        f"{result.decisive.rank}, and the attention takes other paths. Reset undoes that."
    )


def _two_languages(result: Explanation) -> str:
    pair = max(result.neighbour_pairs, key=lambda pair: pair.attention * pair.reverse_attention)
    return (
        f"NMN ranks Peru #{result.rank} for 秘鲁 in an English graph. It samples a few neighbours of each, "
        f"which stand in the middle and attend to each other: {wording.pair_attention(pair)}. The heat maps "
        "under the figure have every pair."
    )


def _failure(result: Explanation) -> str:
    telling = max(result.edges, key=lambda edge: edge.effect or 0)
    return (
        f"Mexico is far from Peru, yet KBGAT ranks it #{result.rank} among Peru's likeliest neighbours. What "
        f"helps it most is {wording.fact(telling)}, which is no border. The picture is as tidy as "
        "that of a right answer: it shows what a model went by, not whether it is right."
    )


_EXAMPLES = {name: FEW_EXAMPLES.parameters[name] for name in ("model", "ref_head", "ref_tail")}
_SPANISH = _EXAMPLES | {"head": "Peru", "tail": "Spanish", "ranker": "fsrl"}
_JAPAN = A_FAILURE.parameters | {"relation": "exports to", "tail": "Japan"}
_BRAZIL = _JAPAN | {"tail": "Brazil", "ranker": "pathnet"}
_PERU = TWO_LANGUAGES.parameters | {"target": "Peru", "ranker": "nmn", "view": "pairs"}

STOPS = [
    Stop("FSRL learns from three examples", _few_examples, _SPANISH),
    Stop("KBGAT finds a missing link", _missing_link, _JAPAN | {"view": "heads"}),
    Stop("KBGAT's attention is only a rough guide", _test, _JAPAN | {"view": "test", "test": "1"}),
    Stop("The path network's attention is a reason", _flow, _BRAZIL | {"view": "test", "test": "1"}),
    Stop("One attention moves, and the other stays still", _contrast, _BRAZIL),
    Stop("What if a fact were not there?", _what_if, _BRAZIL | {"view": "test", "decisive": "1"}),
    Stop("NMN matches across languages", _two_languages, _PERU),
    Stop("A failure", _failure, A_FAILURE.parameters),
]


def parameters_of(number: int) -> Parameters:
    """Stops count from 1."""
    return STOPS[number - 1].parameters | {"tour": str(number)}
