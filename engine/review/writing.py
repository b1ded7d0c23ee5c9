"""The decisions in force or a model's matches, as SSSOM, an OAEI alignment, N-Triples or a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree as xml

import yaml

from ..graph.decision import JUSTIFICATIONS, NO_TERM, SAME_AS, Decision
from ..graph.graph import GraphPair
from ..io.export import spreadsheet_text, table_text
from ..io.iris import Namespace, dataset_iri
from ..results import Match
from ..store.log_state import LogState

_PREFIXES = {
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
_FLOAT = "http://www.w3.org/2001/XMLSchema#float"
_SSSOM_COLUMNS = (
    "subject_id subject_label predicate_id predicate_modifier object_id object_label mapping_justification "
    "author_label object_source mapping_date confidence comment"
)
_TABLE_COLUMNS = "source target source_label target_label verdict method confidence curator date note"


class _Writer:
    def __init__(self, pair: GraphPair, dataset: str, decisions: Sequence[Decision], name: str) -> None:
        self.dataset, self.decisions, self.name = dataset, decisions, name
        self.entities = pair.source.entities, pair.target.entities
        # A decision may be about an entity that this export of the graph lacks.
        ours, theirs = self.entities
        sources, targets = [each.source for each in decisions], [each.target or "" for each in decisions]
        self.sources = Namespace(dataset, "source", [*ours.ids, *sources], ours.prefixes)
        self.targets = Namespace(dataset, "target", [*theirs.ids, *targets], theirs.prefixes)
        # Two prefixes may not stand for one base, and both graphs may lie under one.
        self.targets.prefixes = self.sources.prefixes

    def sssom(self) -> str:
        rows = list(map(self._sssom_row, self.decisions))
        prefixes = {prefix: base for base, prefix in self.sources.prefixes.items()}
        prefixes["linklens"] = dataset_iri(self.dataset)
        header = {
            "curie_map": _PREFIXES | prefixes,
            "license": f"{_PREFIXES['sssom']}license/unspecified",
            "mapping_set_id": f"{dataset_iri(self.dataset)}{self.name}",
        }
        comments = "".join(f"#{line}\n" for line in yaml.safe_dump(header).splitlines())
        return comments + table_text([_SSSOM_COLUMNS.split(), *rows], "\t")

    def oaei(self) -> str:
        root = xml.Element("rdf:RDF", xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#")
        root.set("xmlns:rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#")
        alignment = xml.SubElement(root, "Alignment")
        for tag, content in {"xml": "yes", "level": "0", "type": "??"}.items():
            xml.SubElement(alignment, tag).text = content
        for decision in self.decisions:
            cell = xml.SubElement(xml.SubElement(alignment, "map"), "Cell")
            for tag, iri in zip(("entity1", "entity2"), self._iris(decision), strict=True):
                xml.SubElement(cell, tag, {"rdf:resource": iri})
            xml.SubElement(cell, "relation").text = "="
            measure = xml.SubElement(cell, "measure", {"rdf:datatype": _FLOAT})
            measure.text = str(1.0 if decision.confidence is None else decision.confidence)
        xml.indent(root)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{xml.tostring(root, "unicode")}\n'

    def ntriples(self) -> str:
        pairs = map(self._iris, self.decisions)
        return "".join(f"<{ours}> <{SAME_AS}> <{theirs}> .\n" for ours, theirs in pairs)

    def table(self) -> str:
        return spreadsheet_text([_TABLE_COLUMNS.split(), *map(self._table_row, self.decisions)])

    def _table_row(self, decision: Decision) -> list[object]:
        pair = decision.source, decision.target, *self._labels(decision)
        signature = decision.curator, decision.day, decision.note
        return [*pair, decision.verdict, decision.method, decision.confidence, *signature]

    def _sssom_row(self, decision: Decision) -> list[object]:
        ours, theirs = self._labels(decision)
        cells = [
            self.sources.curie(decision.source),
            ours,
            "skos:exactMatch",
            "Not" if decision.verdict == "rejected" else "",
            self.targets.curie(decision.target) if decision.target else NO_TERM,
            theirs,
            JUSTIFICATIONS[decision.method],
            decision.curator,
            "" if decision.target else "linklens:target-graph",
            decision.day,
            decision.confidence,
            decision.note,
        ]
        # Many readers split on tabs and line breaks, quoted or not.
        return [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in cells]

    def _iris(self, decision: Decision) -> tuple[str, str]:
        return self.sources.iri(decision.source), self.targets.iri(decision.target or "")

    def _labels(self, decision: Decision) -> list[str]:
        ends = zip(self.entities, (decision.source, decision.target), strict=True)
        return [side.labels[side.number_of[end]] if end in side.number_of else "" for side, end in ends]


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffix: str
    verdicts: tuple[str, ...]  # that it can hold
    write: Callable[[_Writer], str]


FORMATS = {
    "sssom": ExportFormat("SSSOM", ".sssom.tsv", ("accepted", "rejected", "no counterpart"), _Writer.sssom),
    "oaei": ExportFormat("OAEI alignment", ".rdf", ("accepted",), _Writer.oaei),
    "ntriples": ExportFormat("N-Triples", ".nt", ("accepted",), _Writer.ntriples),
    "csv": ExportFormat("CSV", ".csv", ("accepted", "rejected", "no counterpart", "unsure"), _Writer.table),
}


@dataclass(frozen=True)
class Exported:
    rows: int
    left_out: int  # by `accepted_only`, or because the format has no place for their verdict
    encoded: int = 0  # ids that SSSOM's readers need percent-encoded


def exported(
    pair: GraphPair, dataset: str, state: LogState, form: str, accepted_only: bool
) -> tuple[bytes, Exported]:
    verdicts, in_force = ("accepted",) if accepted_only else FORMATS[form].verdicts, state.decisions
    decisions = [decision for decision in in_force if decision.verdict in verdicts]
    writer = _Writer(pair, dataset, decisions, "decisions")
    content = FORMATS[form].write(writer).encode()
    encoded = len(writer.sources.encoded) + len(writer.targets.encoded)
    return content, Exported(len(decisions), len(in_force) - len(decisions), encoded)


def written_matches(pair: GraphPair, dataset: str, matches: Sequence[Match], form: str) -> bytes:
    """No person has looked at them, so they are marked as chosen by a threshold, and signed by nobody."""
    decisions = [Decision(m.source, m.target, "accepted", "bulk", round(m.confidence, 4)) for m in matches]
    decisions.sort(key=lambda decision: (decision.source, decision.target))
    return FORMATS[form].write(_Writer(pair, dataset, decisions, "matches")).encode()
