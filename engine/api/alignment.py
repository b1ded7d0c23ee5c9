"""Matching the entities of two graphs with NMN."""

from ..errors import UsageError, require_at_least
from ..model import Model, aligner
from ..results import Matches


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
            raise UsageError(
                "--source asks for targets, and --target and --reverse for sources. "
                "Give one of them, or use explain for a pair."
            )
        entity = pair.sources.find(source)
    elif target is not None:
        entity, reverse = pair.offset + pair.targets.find(target), True
    return predictor.align(entity, reverse, top, predictor.ranker_name(ranker))
