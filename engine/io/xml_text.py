"""An XML file's text, checked so that no parser will blow it up or look for other files."""

import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter

from ..errors import LinkLensError
from . import limits
from .inputs import File, read_text

_DECLARATION = re.compile(r"""<\s*!ENTITY\s*%?\s*([^\s"'>]+)\s*(?:"([^"]*)"|'([^']*)')?""")
_REFERENCE = re.compile(r"[&%]([^\s&%;<>]+);")


def xml_text(file: File, encoding: str | None) -> str:
    # The declaration goes, because the text is no longer in the encoding that it may name.
    text = re.sub(r"\A\s*<\?xml\s[^>]*\?>", "", read_text(file, encoding), count=1)
    values: dict[str, str] = {}
    for found in _DECLARATION.finditer(text):
        name, value = found[1], found[3] if found[2] is None else found[2]
        if value is None:
            raise LinkLensError(
                f"{file} takes the XML entity {name!r} from another file, and nothing is fetched.",
                "Put its text in its place.",
            )
        # A character reference for & or % starts a reference once it is expanded.
        value = re.sub(r"&#(?:0*3[78]|x0*2[56]);", "&", value)
        if values.setdefault(name, value) != value:
            raise LinkLensError(f"{file} declares the XML entity {name!r} twice.", "Keep one of the two.")
    if values:
        _require_small_expansion(file, text, values)
    return text


def _require_small_expansion(file: File, text: str, values: dict[str, str]) -> None:
    limit = min(limits.UNPACKED_BYTES, max(limits.XML_GROWTH * len(text), limits.XML_ALWAYS_ALLOWED))
    inside = {name: _REFERENCE.findall(value) for name, value in values.items()}
    uses, sizes, total = Counter(found[1] for found in _REFERENCE.finditer(text)), Counter[str](), len(text)
    try:
        for name in filter(values.__contains__, TopologicalSorter(inside).static_order()):
            sizes[name] = len(values[name]) + sum(sizes[other] for other in inside[name])
            total += sizes[name] * (1 + uses[name])
            limits.require_bytes(f"{file}, with its XML entities expanded,", total, limit)
    except CycleError as error:
        raise LinkLensError(f"{file} has an XML entity that holds itself.", "Export it again.") from error
