"""Callbacks that may refuse. The reason shows at a named place, and the page stays as it was."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import for_page

from . import text

# The page may have changed between the two clicks, so that the second would press whatever has moved there.
_SINGLE_CLICKS = """<script class="ll-script">
window.singleClicks ??= event => {
  const isButton = event.target.closest(".stButton, .stFormSubmitButton, [data-testid=stPopoverButton]");
  if (isButton && event.detail > 1) event.stopPropagation();
};
addEventListener("click", window.singleClicks, true);
</script>"""


def ignore_double_clicks() -> None:
    """A double click presses a button once."""
    st.html(_SINGLE_CLICKS, unsafe_allow_javascript=True)


def destructive(
    label: str, question: str, subject: object, action: Callable[[], object], place: str, **appearance: Any
) -> None:
    """A button that asks first, by a question that names what will be lost.

    subject: identifies that. A button without it in its key would pass for the next one's, and act on that.
    """
    key = f"{label}-{subject!r}"
    with st.popover(label, key=key, **appearance):
        text.line(question)
        st.button(
            f"Yes, {label.lower()}", f"sure-{key}", type="primary", on_click=reporting_at(place, action)
        )


def reporting_at(place: str, action: Callable[..., object]) -> Callable[..., None]:
    def attempt(*arguments: Any) -> None:
        try:
            action(*arguments)
        except LinkLensError as error:
            st.session_state[f"refusal-{place}"] = for_page(error)

    return attempt


def show_refusal(place: str) -> None:
    if message := st.session_state.pop(f"refusal-{place}", None):
        text.problem(message)


def show_failure(error: LinkLensError) -> None:
    """Show why a whole page failed, and the refusals whose places it did not reach."""
    keys = [key for key in st.session_state if str(key).startswith("refusal-")]
    refusals = [st.session_state.pop(key) for key in keys]
    for message in refusals:
        text.problem(message)
    if all(for_page(error) not in refusal for refusal in refusals):
        text.problem(error)
