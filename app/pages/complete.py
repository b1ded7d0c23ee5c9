"""Complete: pick a relation or teach one, pick an entity, and read the ranked answers."""

import numpy as np
import streamlit as st

from linklens import engine
from linklens.app import examples, wording
from linklens.app.components import link, pickers, references, text
from linklens.engine.fewshot.predictor import FewShotPredictor
from linklens.engine.ranking.completion import CompletionPredictor

PAGE_SIZE = 12

text.title(
    "Complete", "The best answers come first. Grey ones are already in the data; the others are suggestions."
)
link.default_to(examples.MISSING_LINKS.parameters)
link.default_to(examples.FEW_EXAMPLES.parameters)
question, answers = st.columns([1, 2], gap="large")

with question:
    entry = pickers.model(["kbgat", "fsrl"])
    model = entry.load()
    predictor = model.predictor
    assert isinstance(predictor, CompletionPredictor)
    graph, few_shot = predictor.graph, isinstance(predictor, FewShotPredictor)
    entities, relations = graph.entities, graph.relations
    for_heads = link.get("ask") == "heads"

    def choose_relation(relation: str | None) -> None:
        link.update(relation=relation)
        if relation is None:
            return
        number = relations.find(relation)
        if isinstance(predictor, FewShotPredictor):
            references.keep(references.suggested(predictor, number))

    if not link.get("relation") and not (few_shot and link.get("given")):
        choose_relation(relations.ids[int(np.bincount(graph.facts[:, 1]).argmax())])
    relation = relations.ids[relations.find(named)] if (named := link.get("relation")) else None
    pickers.item(
        "Relation", relations, relation, choose_relation, placeholder="Your own, or pick one to start from"
    )
    pairs = references.editor(predictor) if isinstance(predictor, FewShotPredictor) else []

    if not link.get("given"):
        assert relation is not None
        example = graph.facts[graph.where(relation=relations.find(relation))[-1]]
        link.update(given=entities.ids[example[2 if for_heads else 0]])
    given = entities.find(link.get("given") or "")
    pickers.item(
        "Tail" if for_heads else "Head", entities, entities.ids[given], lambda key: link.update(given=key)
    )

    with st.container(horizontal=True):
        st.session_state["ask"] = "heads" if for_heads else "tails"
        st.segmented_control(
            "Ask for",
            ["tails", "heads"],
            format_func=str.capitalize,
            key="ask",
            required=True,
            on_change=lambda: link.update(ask=st.session_state["ask"]),
        )
        ranker = pickers.ranker(model)

with answers:
    if few_shot and not pairs:
        text.line("Add a reference pair or two, or pick a relation, and the answers appear here.", "lead")
    else:
        view = repr(link.current())
        shown = st.session_state.get("shown", {}).get(view, PAGE_SIZE)
        result = engine.complete(
            model,
            head=() if for_heads else entities.ids[given],
            tail=entities.ids[given] if for_heads else (),
            relation=relation,
            references=pairs,
            top=shown,
            ranker=ranker,
        )
        asked = relations.labels[relations.find(relation)] if relation else "like the references"
        ends = (entities.labels[given], "?")
        text.headline(ends[for_heads], f"→ {asked} →", ends[not for_heads])

        best, last = result.completions[0].score, result.completions[-1].score
        with st.container(gap=None):
            text.line("Score", "columns")
            for row in result.completions:
                with st.container(
                    horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{row.rank}"
                ):
                    name = entities.display(entities.number_of[row.head if for_heads else row.tail])
                    fill = 0.06 + 0.94 * (row.score - last) / (best - last) if best > last else 1
                    badges: dict[str, text.Tone] = {wording.status(row): "good" if row.held_out else "plain"}
                    text.ranked_row(row.rank, name, badges, fill, f"{row.score:.2f}", muted=row.known)
                    why = {**link.current(), "model": entry.name, "head": row.head, "tail": row.tail}
                    del why["given"]
                    st.page_link("pages/explain.py", label="Why?", query_params=why)
        if shown < len(entities):
            st.button(
                "Show more", on_click=st.session_state.update, args=[{"shown": {view: shown + 2 * PAGE_SIZE}}]
            )

        notes = [
            f"Ranked by {wording.ranker(ranker)} among {len(entities):,} entities.",
            "Scores order the answers; they are not probabilities.",
        ]
        if result.relation and not relation:
            shared = relations.labels[relations.find(result.relation)]
            notes.append(f"“Known” refers to “{shared}”, which holds for all the references.")
        if any(row.held_out for row in result.completions):
            notes.append("A held-out fact is in the data, but the model never saw it.")
        text.line(" ".join(notes), "note")
