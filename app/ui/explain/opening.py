"""What Explain shows when its URL names no answer."""

import streamlit as st

from linklens import engine
from linklens.engine.api import completion, entities
from linklens.engine.api.results import MODELS, SavedRelation
from linklens.engine.api.workspace import models

from .. import examples
from ..widgets import pickers, url


def choose_an_answer() -> None:
    """One of the latest model's suggestions, or else the demo's example."""
    pickers.open_on_latest(MODELS, examples.EXPLAIN_OPENS_ON)
    if list(st.query_params) != ["model"]:
        return
    model = models.find(st.query_params["model"]).load(st.spinner("Loading the model…"))
    if model.summary.model == "nmn":
        for match in engine.align(model, source=entities.names_in(model, "source").ids[0]).matches:
            url.update(source=match.source, target=match.target)
        return
    counts = completion.fact_counts(model)
    relation = max(counts, key=counts.__getitem__)
    head, known = completion.sample_pair(model, SavedRelation(relation, [], []))
    suggested = engine.complete(model, head=head, relation=relation, new_only=True, top=1).completions
    url.update(head=head, relation=relation, tail=suggested[0].tail if suggested else known, show="new")
