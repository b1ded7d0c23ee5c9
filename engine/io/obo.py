"""An ontology in OBO's own format."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..errors import LinkLensError
from ..graph.attributes import AUXILIARY, Descriptions, texts
from ..graph.triples import Triples
from .content import Content
from .inputs import File, lines_of
from .iris import OBO_BASE
from .reader import Reader
from .values import attribute_of

_LINKS = ("is_a", "instance_of", "relationship")
_SYNONYMS = ("synonym", "exact_synonym", "related_synonym", "narrow_synonym", "broad_synonym")
_CALLED = dict.fromkeys(_SYNONYMS, "synonym") | {"def": "definition"}
_AXIOMS = ("intersection_of", "union_of", "disjoint_from", "equivalent_to")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)')


def read_obo(reader: Reader, file: File) -> Content:
    ontology = _parsed(reader, file)
    terms = {name: tags for name, tags in ontology.nodes(data=True) if tags}
    instances = {tags["id"]: tags for tags in ontology.graph["instances"] if "id" in tags}
    typedefs = ontology.graph["typedefs"]
    labels = {tags["id"]: _plain(tags["name"]) for tags in typedefs if {"id", "name"} <= tags.keys()}
    facts, axioms = [], 0
    said: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, tags in (terms | instances).items():
        for tag, value in _clauses(tags):
            if tag == "name":
                labels[name] = _plain(value)
            elif tag in _LINKS:
                facts.append([name, *value.split()] if tag == "relationship" else [name, tag, value])
            elif tag in _AXIOMS:
                axioms += 1
            elif tag == "property_value":
                key, _, rest = value.partition(" ")
                said[labels.get(key, key)].append((_plain(rest.strip()), name))
            elif tag != "id":
                said[_CALLED.get(tag, tag)].append((_plain(value), name))
    if broken := next((fact for fact in facts if len(fact) != 3), None):
        raise LinkLensError(
            f"A relationship of {broken[0]} in {file} is not a relation and a term.", "Mend it."
        )
    if axioms:
        reader.notes.append(
            f"Left out the logical axioms of {file.name}, such as intersection_of: {axioms:,}."
        )
    columns = {tag: texts(*map(list, zip(*pairs, strict=True))) for tag, pairs in said.items()}
    descriptions = Descriptions(
        columns.pop("synonym", texts()),
        texts("Class", list(ontology.nodes)),
        texts(AUXILIARY, [name for value, name in said.get("is_obsolete", []) if value == "true"]),
        {tag: attribute_of(values) for tag, values in columns.items()},
    )
    entities = [*ontology.nodes, *instances]
    declared = dict(line.split()[:2] for line in ontology.graph.get("idspace", []) if len(line.split()) > 1)
    used = (name.partition(":")[0] for name in entities if ":" in name and "://" not in name)
    prefixes = {prefix: f"{OBO_BASE}{prefix}_" for prefix in used} | declared
    return Content("ontology", Triples(facts), labels, np.array(entities, object), descriptions, prefixes)


def _parsed(reader: Reader, file: File) -> Any:
    import obonet  # slow to import

    # The OWL axioms are one line, of any length. obonet wants a header, and empty lines only between stanzas.
    lines = (line.strip() for line in lines_of(file, re.sub(r"(?m)^owl-axioms:.*", "", reader.text(file))))
    lines = (line for line in lines if line and line[0] != "!")
    kept = (f"\n{line}\n" if line.startswith("[") else f"{line}\n" for line in lines)
    try:
        return obonet.read_obo(io.StringIO("".join(["ontology: unnamed\n", *kept])), ignore_obsolete=False)
    except (ValueError, KeyError, TypeError) as error:
        cause = "a term has no id" if isinstance(error, KeyError) else " ".join(str(error).split())[:200]
        raise LinkLensError(f"{file} is not valid OBO: {cause}.", "Mend it.") from error


def _clauses(tags: Mapping[str, str | list[str]]) -> Iterator[tuple[str, str]]:
    for tag, values in tags.items():
        yield from ((tag, value) for value in ([values] if isinstance(values, str) else values) if value)


def _plain(value: str) -> str:
    """A definition or a synonym without its quotes, the sources after them, and escapes."""
    text = quoted[1] if (quoted := _QUOTED.match(value)) else value
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "nWt" else found[1], text).strip()
