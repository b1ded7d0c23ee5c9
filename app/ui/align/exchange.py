"""The Import and export tab."""

from functools import partial

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import for_page
from linklens.engine.api.results import FORMATS, Refused
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import is_read_only

from ... import wording
from ..widgets import text, uploads


def tab(review: Review) -> None:
    outgoing, incoming = st.columns(2, gap="large")
    with outgoing:
        _export(review)
    with incoming:
        st.subheader("Import", anchor=False)
        if is_read_only():
            text.line("This app is read-only, so it takes no uploads.", "note")
        else:
            _import(review)


def _export(review: Review) -> None:
    st.subheader("Export", anchor=False)
    form = st.segmented_control(
        "Format", list(FORMATS), format_func=lambda name: FORMATS[name].title, default="sssom", required=True
    )
    only_matches = FORMATS[form].verdicts == ("accepted",)
    hint = "For a reader that would take a rejection for a match."
    export = partial(review.export, form, st.checkbox("Accepted only", disabled=only_matches, help=hint))
    counts = export()[1]
    text.line(f"{wording.count(counts.rows, 'decision')} so far.{wording.left_out(counts)}")
    if counts.encoded:
        text.line(wording.encoded(counts.encoded), "note")
    name = f"decisions{FORMATS[form].suffix}"
    st.download_button(
        "Download", lambda: export()[0], name, type="primary", disabled=not counts.rows, on_click="ignore"
    )
    text.line("The file also has whatever is decided between now and your click.", "note")


def _import(review: Review) -> None:
    label = "SSSOM, a table of source and target, owl:sameAs statements or an OAEI alignment, in UTF-8"
    upload = uploads.file(label, "upload-decisions")
    overrule = st.checkbox("Overrule the decisions and seeds that it contradicts")

    def take() -> None:
        assert upload is not None
        try:
            st.session_state["import-outcome"] = wording.imported(review.import_file(upload.path, overrule))
        except LinkLensError as error:
            st.session_state["import-outcome"] = error

    st.button("Import", disabled=upload is None, on_click=take)
    match st.session_state.pop("import-outcome", None):
        case str(words):
            text.line(words, "notice")
        case Refused(problems=problems):
            text.problem(
                f"Nothing was imported. Mend {wording.count(len(problems), 'problem')}, and try again."
            )
            st.dataframe([{"Line": p.line, "Problem": for_page(p.reason)} for p in problems], hide_index=True)
        case LinkLensError() as error:
            text.problem(error)
