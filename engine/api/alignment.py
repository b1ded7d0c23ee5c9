"""Matching the entities of two graphs with NMN."""

from dataclasses import replace
from pathlib import Path

from ..alignment.evaluate import PROPOSED
from ..errors import LinkLensError, UsageError, require_at_least
from ..files import write_whole
from ..io.sources import Location
from ..model import Model, aligner
from ..results import Matches
from . import downloads


def align(
    model: Model,
    *,
    source: str | None = None,
    target: str | None = None,
    reverse: bool = False,
    top: int = 1,
    ranker: str | None = None,
    min_confidence: float | None = None,
    out: Location | None = None,
    type: str | None = None,
) -> Matches:
    """The best targets for `source`, or the best sources for `target`.

    Given neither, it answers for each source that is no training seed, or in `reverse` for each such target.
    `out` is a new file to write them to, by its ending: .csv, .sssom.tsv, .rdf (OAEI) or .nt. The last three
    state that two entities are the same, so for them `min_confidence` is 0.5 unless it is given. `type` keeps
    the answers to one type.
    """
    predictor = aligner(model)
    require_at_least("top", top, 0)
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise LinkLensError(
            f"The least confidence cannot be {min_confidence}.", "Give a share from 0 to 1, such as 0.9."
        )
    form = None if out is None else downloads.format_for_matches(Path(out))
    if min_confidence is None and form not in (None, "csv"):
        min_confidence = PROPOSED
    pair, entity = predictor.pair, None
    if source is not None:
        if target is not None or reverse:
            raise UsageError(
                "--source asks for targets, and --target and --reverse for sources. "
                "Give one of them, or use explain for a pair."
            )
        entity = pair.sources.find(source)
    elif target is not None:
        entity, reverse = pair.offset + pair.targets.find(target), True
    result = predictor.align(entity, reverse, top, predictor.ranker_name(ranker), type)
    if min_confidence:
        result = replace(
            result, matches=[match for match in result.matches if match.confidence >= min_confidence]
        )
    if out is not None and form:
        write_whole(Path(out), downloads.matches_file(model, result, form))
    return result
