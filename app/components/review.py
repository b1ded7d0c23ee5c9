"""One source entity under review: its candidates, the evidence for one of them, and the decision."""

import streamlit as st

from linklens import engine
from linklens.engine.graph.vocabulary import Vocabulary
from linklens.engine.ranking.results import Match
from linklens.engine.store.decisions import Standing, Verdict

from .. import wording
from ..server import is_read_only
from . import actions, link, network, store, subgraphs, text
from .catalogue import Entry

CANDIDATES = 5
_TONES: dict[str, text.Tone] = {"accepted": "good", "rejected": "bad"}


def card(
    entry: Entry,
    targets: Vocabulary,
    source: str,
    ranker: str,
    standings: dict[str, Standing],
    following: str | None,
) -> None:
    model, standing = entry.load(), standings[source]
    candidates = engine.align(model, source=source, top=CANDIDATES, ranker=ranker).matches
    target = targets.identify(link.get("target") or standing.accepted or candidates[0].target)
    # Another ranker, or a retrained model, may have had other candidates.
    if all(match.target != target for match in candidates):
        everyone = engine.align(model, source=source, top=0, ranker=ranker).matches
        candidates += [match for match in everyone if match.target == target]
    taken = {other.accepted for key, other in standings.items() if key != source}

    text.headline(candidates[0].source_label, "↔", targets.label_of(target))
    _decision_buttons(model.summary.dataset, source, target, standing, following)
    if wording.lacks_counterpart(candidates[0]):
        chance = wording.percent(candidates[0].no_counterpart)
        text.line(
            f"{wording.NO_COUNTERPART.capitalize()}: the chance that no candidate is right is {chance}.",
            "notice",
        )
    by_model = {
        match.target: match.rank
        for match in engine.align(
            model, source=source, top=model.summary.settings["candidates"], ranker="nmn"
        ).matches
    }
    with st.container(gap=None):
        for match in candidates:
            verdict = standing.verdict_on(match.target) or ""
            badges: dict[str, text.Tone] = {
                verdict: _TONES.get(verdict, "plain"),
                "in the given links" * match.known: "plain",
                "accepted for another entity" * (match.target in taken): "bad",
            }
            with st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{match.rank}"
            ):
                chosen = match.target == target
                name = targets.label_of(match.target)
                text.ranked_row(
                    match.rank,
                    name,
                    badges,
                    match.confidence,
                    wording.percent(match.confidence),
                    chosen=chosen,
                    details=[_grounds(match, by_model)] * chosen,
                )
                changes = {"source": source, "target": match.target}
                st.button(
                    "Compare",
                    key=f"compare-{changes!r}",
                    type="tertiary",
                    disabled=chosen,
                    on_click=link.update,
                    kwargs=changes,
                )
    text.line(
        "Percentages are confidence. What is left of 100% is the chance that none of these is right.",
        "note",
    )

    explanation = engine.explain(model, source=source, target=target, top=1, attention_only=True)
    if explanation.paths:
        text.line(f"Around them: {'; '.join(path.words for path in explanation.paths)}.")
    if explanation.neighbour_pairs:
        network.show(subgraphs.matching(explanation), "matching")
    else:
        text.line("NMN sampled no neighbours of one of the two, so it compares no neighbourhoods.", "note")
    parameters = {"model": entry.name, "source": source, "target": target, "ranker": ranker}
    st.page_link("pages/explain.py", label="Why? See each fact's effect", query_params=parameters)


def _grounds(match: Match, by_model: dict[str, int]) -> str:
    place = by_model.get(match.target)
    parts = [
        f"{wording.ranker('nmn') if name == 'model' else name.capitalize()} {value:+.1f}"
        for name, value in match.score_parts.items()
        if name != "base"
    ]
    standing = (
        f"{match.margin:.2f} ahead of the runner-up" if match.rank == 1 else f"{-match.margin:.2f} behind"
    )
    own = f"NMN alone ranks it {f'#{place}' if place else f'below #{len(by_model)}'}"
    return " · ".join([*parts, standing, *[own] * bool(parts)])


def _decision_buttons(
    dataset: str, source: str, target: str, standing: Standing, following: str | None
) -> None:
    def decide(verdict: Verdict, seen_revision: int) -> None:
        link.update(source=source, target=target)
        store.decisions().record(dataset, source, target, verdict, seen_revision)

    current = standing.verdict_on(target)
    buttons: dict[str, Verdict] = {"Accept": "accepted", "Reject": "rejected", "Undo": "withdrawn"}
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, verdict in buttons.items():
            st.button(
                label,
                # The key names what was on screen, so a late or repeated press cannot judge anything else.
                key=f"{verdict}-{(dataset, source, target, standing.revision)!r}",
                type="primary" if verdict == "accepted" else "secondary",
                disabled=is_read_only() or verdict == (current or "withdrawn"),
                on_click=actions.reporting_at("decision", decide),
                args=[verdict, standing.revision],
            )
        onward = {"source": following, "target": None}
        st.button("Next undecided", disabled=following is None, on_click=link.update, kwargs=onward)
        if is_read_only():
            text.line("This app is read-only, so it stores no decisions.", "note")
        elif current:
            text.line(f"Saved as {current}.", "note")
    actions.show_refusal("decision")
