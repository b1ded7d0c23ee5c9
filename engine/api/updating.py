"""Making a model read another graph, with the weights that it has."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..alignment import updating as alignment
from ..checkpoint.changes import after_update
from ..completion import updating as completion
from ..errors import UsageError, memory_reported
from ..files import require_new
from ..graph.changes import merged, notes_on_unusable, with_verdicts
from ..graph.decision import FactIds, FactVerdicts
from ..graph.vocabulary import tidy
from ..io.dataset import warnings_of
from ..io.rereading import read_as_before
from ..io.sources import Data, Location, ReadingOptions, Sources
from ..model import Model, aligner, completer, predictor_of, save_model
from ..training.progress import Reporter, reporter_for
from ..training.trainer import Trainer
from .training import stored_verdicts


def update(
    model: Model,
    *data: Data,
    add: bool = False,
    accepted: bool = False,
    out: Location | None = None,
    progress: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """A model with the same weights, which reads a newer export or, with `add`, more facts or records.

    For NMN, give the first table, or both. `accepted` also applies the verdicts on facts that the app holds
    for the dataset. `out` is a new file to write it to. `summary.changes` says what has changed.
    """
    sources = Sources.of(data, **reading) if data else None
    return update_model(
        model, sources, add, accepted, None if out is None else Path(out), reporter_for(progress)
    )


@memory_reported("Use a part of the data")
def update_model(
    model: Model, sources: Sources | None, add: bool, accepted: bool, out: Path | None, reporter: Reporter
) -> Model:
    is_matcher, old = model.summary.model == "nmn", predictor_of(model)
    if is_matcher and accepted:
        raise UsageError("--accepted is about facts. For accepted matches, use `linklens decisions retrain`.")
    if not (sources or accepted):
        raise UsageError("There is nothing to update with. Give DATA, or --accepted.")
    if out is not None:
        require_new(out)
    read = sources and read_as_before(sources, old.content)
    for line in warnings_of(read.report) if read else ():
        reporter.tell(line)
    notes: list[str] = []
    if read and is_matcher:
        trainer = Trainer(old.settings, old.device, model.summary.seed, reporter=reporter)
        new = replace(model, _predictor=alignment.reading(aligner(model), read, add, trainer))
    else:
        predictor, new = completer(model), model
        if read:
            graph = merged(
                predictor.graph, read.graph_for(model.summary.model), add, predictor.takes_examples
            )
            new = replace(model, _predictor=completion.reading(predictor, graph))
        if (
            accepted
        ):  # Afterwards, since an entity that goes and comes again has lost its place among the weights.
            verdicts = stored_verdicts(model.summary.dataset)
            new, notes = under(new, verdicts), left_out(new, verdicts)
    summary = after_update(model.summary, old.content, predictor_of(new).content, notes)
    new = replace(new, summary=summary, path=out)
    if out is not None:
        save_model(new, out)
    return new


def under(model: Model, verdicts: FactVerdicts) -> Model:
    """The model as it answers once these facts are added, and those taken out."""
    if not verdicts:
        return model
    old = completer(model)
    graph = with_verdicts(old.graph, verdicts, old.takes_examples)
    return replace(model, _predictor=completion.reading(old, graph))


def left_out(model: Model, verdicts: FactVerdicts) -> list[str]:
    """A note on the accepted facts that the model does not read, if there are any."""
    return notes_on_unusable(completer(model).graph, verdicts) if verdicts else []


def supposing(
    model: Model, facts: Sequence[FactIds], may_be_new: Sequence[str], rejected: Sequence[FactIds] = ()
) -> Model:
    """The model for a what-if. Only some names may be new, or a misspelt one would make an entity.

    rejected: facts that may be about the new entities.
    """
    if not facts:
        return model
    graph, new = completer(model).graph, set(map(tidy, may_be_new))

    def entity(name: str) -> str:
        is_new = tidy(name) in new and not graph.entities.matches(name)
        return tidy(name) if is_new else graph.entities.identify(name)

    added = ((entity(head), graph.relations.identify(link), entity(tail)) for head, link, tail in facts)
    accepted = tuple(dict.fromkeys(added))
    others = tuple(fact for fact in rejected if fact not in accepted)
    return under(model, FactVerdicts(accepted, others, tuple(new)))
