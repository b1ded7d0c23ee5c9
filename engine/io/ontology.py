"""What RDF statements say in a graph's terms: facts, names, types and attributes.

OWL spends many statements on its own workings, such as the four that say "part of some heart". Those become
one fact or nothing, so that no restriction, list or synonym is taken for an entity.
"""

import numpy as np
import pandas as pd

from ..graph.attributes import AUXILIARY, NAMELESS, TEXT, Descriptions, joined, texts
from ..graph.triples import Triples
from ..graph.vocabulary import default_label
from .content import Content
from .inputs import File
from .rdf import statements
from .reader import Reader
from .values import among, attribute_of

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")


def _terms(namespace: str, names: str) -> list[str]:
    return [namespace + name for name in names.split()]


_LABELS = [f"{RDFS}label", f"{SKOS}prefLabel", f"{SKOS_XL}prefLabel"]
# Attributes, which also stand in where an entity has no label.
_STAND_INS = [f"{base}name" for base in (*_SCHEMA, "http://xmlns.com/foaf/0.1/")]
_STAND_INS += [f"http://purl.org/dc/{base}/title" for base in ("terms", "elements/1.1")]
_SYNONYMS = [
    *(name for base in (SKOS, SKOS_XL) for name in _terms(base, "altLabel hiddenLabel")),
    *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("", "Exact", "Related", "Broad", "Narrow")),
    *(f"{base}alternateName" for base in _SCHEMA),
    "http://purl.obolibrary.org/obo/IAO_0000118",  # alternative term
]
_WORKINGS = [
    *_terms(OWL, "Ontology Axiom Annotation AnnotationProperty Restriction AllDifferent AllDisjointClasses"),
    *_terms(OWL, "AllDisjointProperties NegativePropertyAssertion"),
    f"{RDFS}Datatype",
]
_EXPRESSIONS = [
    *_terms(OWL, "onProperty unionOf intersectionOf complementOf oneOf inverseOf withRestrictions"),
    *_terms(RDF, "first rest"),
]
_CLASSES = [f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept"]
_ANONYMOUS = r"_:|.*[#/]genid[\d/-]"  # a blank node, or one that a program has given a serial IRI


def read_rdf(reader: Reader, file: File) -> Content:
    said = _with_carried_texts(statements(reader, file))
    labels, other_names = _labels(reader, file, said)
    said, restricted, left_out = _without_workings(said)
    is_literal, is_type = said.tag != "", (said.predicate == f"{RDF}type") & (said.tag == "")
    is_own_type = is_type & said.value.str.startswith((RDF, RDFS, OWL))
    facts = Triples(pd.concat([said[~is_literal & ~is_own_type].drop(columns="tag"), restricted]))
    if left_out:
        reader.notes.append(
            f"Left out the statements of {file.name} that are about the ontology itself or its logic, such "
            f"as its header, axiom annotations, lists and subClassOf owl:Thing: {left_out:,}."
        )

    # A property is a relation or an attribute's name, and an entity only if a fact is about it.
    properties = pd.concat([said.predicate, said.subject[is_own_type & said.value.str.endswith("Property")]])
    described = said.subject[~among(said.subject, properties)].unique()
    entities = pd.Index(np.append(facts.entities(), described.to_numpy(object)), dtype=object).unique()
    relative = [name for name in (*entities, *facts.relations()) if name.startswith("#")]
    labels |= {name: name[1:] or name for name in relative if name not in labels}

    def label(name: str) -> str:
        return labels.get(name) or default_label(name)

    literals, types = said[is_literal & (said.value != "")], said[is_type]
    values = literals[~literals.predicate.isin(_LABELS + _SYNONYMS)]
    titles = values.predicate.map({name: label(name) for name in values.predicate.unique()})
    nameless = [name for name in entities[entities.str.match(_ANONYMOUS)] if name not in labels]
    deprecated = values.subject[(values.predicate == f"{OWL}deprecated") & values.value.isin(["true", "1"])]
    descriptions = Descriptions(
        joined([other_names, _by_subject(literals[literals.predicate.isin(_SYNONYMS)])]),
        texts(types.value.map({name: label(name) for name in types.value.unique()}).array, types.subject),
        joined([texts(NAMELESS, nameless), texts(AUXILIARY, [*nameless, *deprecated])]),
        {str(title): attribute_of(_by_subject(rows)) for title, rows in values.groupby(titles.to_numpy())},
    )
    layout = "ontology" if types.value.isin(_CLASSES).any() else "triple file"
    return Content(layout, facts, labels, entities.to_numpy(), descriptions)


def _with_carried_texts(said: pd.DataFrame) -> pd.DataFrame:
    """A synonym or a definition may be a node that only carries a text. The text takes its place."""
    is_link = said.tag == ""
    points = said.predicate.str.startswith((OBO_IN_OWL, SKOS_XL)) & is_link
    carried = said[said.predicate.isin([f"{RDFS}label", f"{SKOS_XL}literalForm"]) & ~is_link]
    # A class or a property with a label is more than a text, whatever points to it.
    is_declared = said.value.isin([f"{OWL}Class", f"{OWL}ObjectProperty"])
    classes = said.subject[is_declared | (said.predicate == f"{RDFS}subClassOf")]
    carried = carried[among(carried.subject, said.value[points]) & ~among(carried.subject, classes)]
    if not len(carried):
        return said.reset_index(drop=True)
    by_node = carried[["subject", "value", "tag"]].rename(columns={"subject": "node"})
    direct = said[points][["subject", "predicate", "value"]].rename(columns={"value": "node"}).merge(by_node)
    is_replaced = among(said.subject, carried.subject) | (among(said.value, carried.subject) & is_link)
    direct = direct[~among(direct.subject, carried.subject)].drop(columns="node")
    return pd.concat([said[~is_replaced], direct], ignore_index=True)


def _labels(reader: Reader, file: File, said: pd.DataFrame) -> tuple[dict[str, str], pd.Series]:
    """Each one's label in the chosen language, else English, else any; and its other labels."""
    offers = said[said.predicate.isin(_LABELS + _STAND_INS) & (said.tag != "") & (said.value != "")]
    language, tags = reader.reading.language, offers.tag + "-"
    present = sorted({tag[1:].partition("-")[0] for tag in tags.unique()} - {""})
    if language and language.lower().partition("-")[0] not in present:
        reader.notes.append(
            f"{file.name} has no label in the language {language!r}. It has: {', '.join(present) or 'none'}."
        )
    order: dict[str, pd.Series] = {
        "stands_in": offers.predicate.isin(_STAND_INS),
        "unwanted": ~tags.str.startswith(f"@{(language or 'en').lower()}-"),
        "foreign": ~tags.str.startswith("@en-"),
        "language": tags,
        "not_rdfs": offers.predicate != _LABELS[0],
    }
    ranked = offers.assign(**order).sort_values([*order, "value"]).drop_duplicates(["subject", "value"])
    is_other = ranked.subject.duplicated()
    best = ranked[~is_other]
    return dict(zip(best.subject.tolist(), best.value.tolist(), strict=True)), _by_subject(ranked[is_other])


def _without_workings(said: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The other statements; the facts that restrictions amount to; and how many statements are lost."""
    is_link, is_type = said.tag == "", said.predicate == f"{RDF}type"
    is_carrier = is_type & said.value.str.startswith(OBO_IN_OWL)  # such as a synonym that has lost its text
    is_expression = (said.predicate.isin(_EXPRESSIONS) | is_carrier) & said.subject.str.match(_ANONYMOUS)
    is_declared = is_type & said.value.isin(_WORKINGS)
    is_working = is_declared | is_expression | said.subject.str.startswith(OBO_IN_OWL)
    built_in = pd.Series([f"{OWL}Thing", f"{OWL}Nothing", f"{RDF}nil"], dtype=TEXT)
    workings = joined([said.subject[is_working], built_in])
    kept = ~among(said.subject, workings) & ~(is_link & ~is_type & among(said.value, workings))

    def having(predicate: str, subject: str, value: str) -> pd.DataFrame:
        rows = said[is_link & (said.predicate == predicate)]
        return pd.DataFrame({subject: rows.subject, value: rows.value})

    restricted = (
        having(f"{RDFS}subClassOf", "subject", "node")
        .merge(having(f"{OWL}onProperty", "node", "predicate"))
        .merge(having(f"{OWL}someValuesFrom", "node", "value"))
    )
    for part in ("subject", "predicate", "value"):
        restricted = restricted[~among(restricted[part], workings)]
    is_used = among(said.subject, restricted.node) | (is_link & among(said.value, restricted.node))
    return said[kept], restricted.drop(columns="node"), int((~kept & ~is_used).sum())


def _by_subject(rows: pd.DataFrame) -> pd.Series:
    return texts(rows.value.array, rows.subject)
