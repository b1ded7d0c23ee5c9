"""Editing the reference pairs that teach FSRL a relation."""

import streamlit as st

from linklens.engine.fewshot.predictor import DEFAULT_SHOTS, FewShotPredictor

from . import link, pickers, text

Pairs = list[tuple[str, str]]


def from_link() -> Pairs:
    return link.pairs("ref_head", "ref_tail")


def suggested(predictor: FewShotPredictor, relation: int) -> Pairs:
    ids = predictor.graph.entities.ids
    return [(ids[head], ids[tail]) for head, tail in predictor.example_pairs(relation)[:DEFAULT_SHOTS]]


def keep(pairs: Pairs) -> None:
    link.update(ref_head=[head for head, _ in pairs], ref_tail=[tail for _, tail in pairs])


def editor(predictor: FewShotPredictor) -> Pairs:
    entities = predictor.graph.entities
    pairs = [
        (entities.ids[entities.find(head)], entities.ids[entities.find(tail)]) for head, tail in from_link()
    ]
    pairs = list(dict.fromkeys(pairs))
    with st.container(border=True, gap="xsmall", key="references"):
        st.markdown("**Reference pairs**")
        for pair in pairs:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.line(" → ".join(entities.display(entities.number_of[entity]) for entity in pair))
                others = [other for other in pairs if other != pair]
                st.button("Remove", key=f"remove-{pair!r}", type="tertiary", on_click=keep, args=[others])

        draft = st.session_state.setdefault("new-pair", {})
        for end in ("head", "tail"):
            if draft.get(end) not in entities.number_of:
                draft[end] = None
        for column, end in zip(st.columns(2, gap="xsmall"), ("head", "tail"), strict=True):
            with column:
                pickers.item(
                    f"New {end}",
                    entities,
                    draft[end],
                    lambda entity, end=end: draft.update({end: entity}),  # type: ignore[misc]
                    placeholder=end.capitalize(),
                    label_visibility="collapsed",
                )

        def add(pair: tuple[str, str]) -> None:
            keep([*pairs, pair])
            draft.clear()

        new = (draft["head"], draft["tail"])
        st.button("Add pair", on_click=add, args=[new], disabled=None in new, width="stretch")
    return pairs
