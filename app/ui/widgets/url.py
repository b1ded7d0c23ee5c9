"""A page's state lives in its URL, as identifiers, so that a reload or a shared link shows the same view."""

from collections.abc import Sequence

import streamlit as st

from ..examples import Parameters

# Streamlit adds an entry to the browser's history for each parameter that changes, so Back would stop at
# half-made URLs. Only the first change after a click or a key adds one, and the others amend it.
_ONE_ENTRY = """<script class="ll-script">
if (!Object.hasOwn(history, "pushState")) {
  let hasActed = false;
  for (const type of ["click", "pointerdown", "keydown"]) addEventListener(type, () => hasActed = true, true);
  history.pushState = (...entry) => {
    History.prototype[hasActed ? "pushState" : "replaceState"].apply(history, entry);
    hasActed = false;
  };
}
</script>"""


def keep_one_history_entry_for_each_action() -> None:
    st.html(_ONE_ENTRY, unsafe_allow_javascript=True)


def get(name: str) -> str | None:
    return st.query_params.get(name)


def get_all(name: str) -> list[str]:
    return st.query_params.get_all(name)


def one_of(name: str, options: Sequence[int], default: int) -> int:
    return next((option for option in options if str(option) == get(name)), default)


def pairs(first: str, second: str) -> list[tuple[str, str]]:
    return list(zip(st.query_params.get_all(first), st.query_params.get_all(second), strict=False))


def triples(name: str) -> list[tuple[str, str, str]]:
    values = st.query_params.get_all(name)
    return list(zip(values[::3], values[1::3], values[2::3], strict=False))


def current() -> Parameters:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def update(**changes: str | list[str] | None) -> None:
    for name, value in changes.items():
        if value:
            st.query_params[name] = value
        else:
            st.query_params.pop(name, None)


def default_to(parameters: Parameters) -> None:
    """Open on something worth seeing, unless the URL asks for a view of its own."""
    if not st.query_params or st.query_params.to_dict() == {"model": parameters["model"]}:
        st.query_params.from_dict(parameters)


def remember(page: str) -> None:
    st.session_state[f"link-{page}"] = current()


def restore(page: str) -> None:
    """The navigation bar drops the URL's parameters; coming back to a page should not."""
    if not st.query_params and (remembered := st.session_state.get(f"link-{page}")):
        st.query_params.from_dict(remembered)


def forget_all() -> None:
    for key in [key for key in st.session_state if str(key).startswith("link-")]:
        del st.session_state[key]


def forget(page: str) -> None:
    st.session_state.pop(f"link-{page}", None)
    st.query_params.clear()
