"""Two entities side by side, field by field, with what each field adds to their score."""

import re
from collections.abc import Sequence

import numpy as np

from ..alignment.ensemble import PairEnsemble
from ..alignment.evidence.attributes import AttributeEvidence
from ..alignment.evidence.comparisons import ALL_TEXT, NAMES, respect_of
from ..alignment.evidence.values import NOTHING, Hidden
from ..alignment.predictor import AlignmentPredictor
from ..alignment.rankers import AlignmentRanker
from ..errors import LinkLensError
from ..graph.attributes import values_of
from ..graph.edges import NONE
from ..graph.vocabulary import Vocabulary, did_you_mean, fold
from ..graph.words import Bags
from .result import ComparedField


def compared_fields(
    predictor: AlignmentPredictor, ranker: AlignmentRanker, source: int, target: int
) -> list[ComparedField]:
    """Empty for two entities that have nothing but their labels."""
    pair, evidence, values = predictor.pair, predictor.learned.evidence, predictor.values
    shares: dict[str, float] = {}
    hidden, fields = NOTHING, predictor.fields
    if isinstance(ranker, PairEnsemble) and isinstance(evidence, AttributeEvidence):
        pairs, hidden = np.array([[source, target]]), ranker.hidden
        by_respect = evidence.shares(pairs, evidence.features(pairs, hidden))
        shares = {respect: float(share[0]) + 0 for respect, share in by_respect.items()}

    is_shown = values.is_shown(hidden)[: len(values.table)]
    ours, theirs = (
        values.table[(values.owners == end) & is_shown].groupby("column", sort=False).text.agg(list).to_dict()
        for end in (source, target)
    )
    names, other_names, types = zip(
        _naming(pair.sources, source), _naming(pair.targets, target - pair.offset), strict=True
    )
    if not (ours or theirs or any(other_names) or hidden.values):
        return []
    rows = [
        ComparedField("name", names[0], names[1], shares.get(NAMES)),
        ComparedField("other names", other_names[0], other_names[1]),
        ComparedField("type", types[0], types[1]),
    ]
    for field in fields:
        both = ours.pop(field.source, []), theirs.pop(field.target, [])
        rows.append(ComparedField(field.title, *both, shares.get(respect_of(field)), is_attribute=True))
    rows += [
        ComparedField(name, ours.get(name, []), theirs.get(name, []), is_attribute=True)
        for name in ours | theirs
    ]
    rows = [row for row in rows if row.source or row.target]
    return [*rows, ComparedField("all the text", [], [], shares[ALL_TEXT])] if ALL_TEXT in shares else rows


def _naming(entities: Vocabulary, entity: int) -> tuple[list[str], list[str], list[str]]:
    """Its label, its other names and its types."""
    described = entities.descriptions
    return [entities.labels[entity]], values_of(described.names, entity), values_of(described.types, entity)


def hidden_with_attributes(
    predictor: AlignmentPredictor, names: Sequence[str], ends: Sequence[int]
) -> Hidden:
    """The two entities' values and links in these columns. Either of two paired columns names both."""
    if not names:
        return NOTHING
    values = predictor.values
    columns = {name: {name} for side in values.columns for name in side}
    for field in predictor.fields:
        columns |= {name: {field.source, field.target} for name in (field.source, field.target, field.title)}
    by_folded, wanted = {fold(name): own for name, own in columns.items()}, set()
    for name in names:
        if not (found := columns.get(name) or by_folded.get(fold(name))):
            listed = f"They have {', '.join(map(repr, columns))}." if columns else "They have none."
            raise LinkLensError(
                f"The graphs have no attribute called {name!r}.", did_you_mean(name, columns, listed)
            )
        wanted |= found
    rows = values.table[np.isin(values.owners, ends) & values.table.column.isin(wanted)]
    return Hidden(rows.fact[rows.fact != NONE].tolist(), rows.index.tolist())


def differences(ours: Sequence[str], theirs: Sequence[str]) -> list[list[tuple[str, bool]]]:
    """Each of our values in pieces, with whether the other side lacks the piece.

    Nothing is marked against a missing value, which is no disagreement.
    """
    pieces = [re.findall(r"\s+|[^\s/]+|/", value) for value in ours]
    flat = [piece for own in pieces for piece in own]
    bags = Bags([*flat, " ".join(theirs)])
    words, codes = (table.sign() for table in (bags.words, bags.codes))
    shared_words, shared_codes = (table[:-1] @ table[[-1]].toarray()[0] for table in (words, codes))
    differs = iter(((shared_words < words[:-1].sum(axis=1)) & (shared_codes == 0) & bool(theirs)).tolist())
    return [[(piece, next(differs)) for piece in own] for own in pieces]
