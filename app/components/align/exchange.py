"""The Import and export tab."""

from functools import partial

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.review import writing
from linklens.engine.review.importing import Refused, import_file

from ... import wording
from ...access import is_read_only
from .. import text, uploads
from .desk import Desk


def tab(desk: Desk) -> None:
    outgoing, incoming = st.columns(2, gap="large")
    with outgoing:
        _export(desk)
    with incoming:
        st.subheader("Import", anchor=False)
        if is_read_only():
            text.line("This app is read-only, so it takes no uploads.", "note")
        else:
            _import(desk)


def _export(desk: Desk) -> None:
    st.subheader("Export", anchor=False)
    formats, ledger, dataset = writing.FORMATS, desk.board.ledger, desk.entry.summary().dataset
    form = st.segmented_control(
        "Format", list(formats), format_func=lambda name: formats[name].title, default="sssom", required=True
    )
    only_matches = formats[form].verdicts == ("accepted",)
    hint = "For a reader that would take a rejection for a match."
    decisions = writing.chosen(ledger, form, st.checkbox("Accepted only", disabled=only_matches, help=hint))
    left_out = len(ledger.decisions) - len(decisions)
    text.line(
        f"{wording.count(len(decisions), 'decision')}."
        + f" Left out for their verdict: {left_out:,}." * bool(left_out)
    )
    write = partial(writing.written, desk.pair, dataset, decisions, form)
    if form == "sssom" and (encoded := write()[1]):  # the other formats have no CURIEs
        text.line(wording.encoded(encoded), "note")
    st.download_button(
        "Download",
        lambda: write()[0],
        f"decisions{formats[form].suffix}",
        type="primary",
        disabled=not decisions,
        on_click="ignore",
    )


def _import(desk: Desk) -> None:
    label = "SSSOM, a table of source and target, owl:sameAs statements or an OAEI alignment, in UTF-8"
    upload = uploads.file(label, "upload-decisions")
    overrule = st.checkbox("Overrule the decisions that it contradicts")

    def take() -> None:
        assert upload is not None
        outcome: str | LinkLensError
        try:
            outcome = wording.imported(
                import_file(desk.pair, desk.log(), upload.path, None, overrule, desk.curator)
            )
        except LinkLensError as error:
            outcome = error
        st.session_state["import-outcome"] = outcome

    st.button("Import", disabled=upload is None, on_click=take)
    match st.session_state.pop("import-outcome", None):
        case str(words):
            text.line(words, "notice")
        case Refused(problems=problems):
            text.problem(
                f"Nothing was imported. Mend {wording.count(len(problems), 'problem')}, and try again."
            )
            st.dataframe(
                pd.DataFrame({"Line": [p.line for p in problems], "Problem": [p.reason for p in problems]}),
                hide_index=True,
            )
        case LinkLensError() as error:
            text.problem(str(error))
