"""Telling which format a file is in, and refusing by name the ones that are not read."""

import re
from typing import Literal

import pandas as pd

from ..errors import LinkLensError
from .inputs import File, InMemory, kind_of, read_text

Format = Literal[
    "delimited text",
    "a workbook",
    "Parquet",
    "a DataFrame",
    "GraphML",
    "a networkx graph",
    "N-Triples",
    "N-Quads",
    "Turtle",
    "TriG",
    "RDF/XML",
    "JSON-LD",
    "OBO",
    "an OAEI alignment",
]
TABLES = ("delimited text", "a workbook", "Parquet", "a DataFrame")
NETWORKS = ("GraphML", "a networkx graph")
RDF = ("N-Triples", "N-Quads", "Turtle", "TriG", "RDF/XML", "JSON-LD")
OPENING_CHARACTERS = 2**16

_BY_SUFFIX: dict[str, Format] = {
    ".xlsx": "a workbook",
    ".xlsm": "a workbook",
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".graphml": "GraphML",
    ".nt": "N-Triples",
    ".nq": "N-Quads",
    ".ttl": "Turtle",
    ".trig": "TriG",
    ".jsonld": "JSON-LD",
    ".obo": "OBO",
}
_AS_TABLE = "Save it as CSV or xlsx"
_AS_GRAPHML = "Export it as GraphML"
_AS_RDF = "Save it as RDF/XML or Turtle"
_AS_ANY = "Save it as CSV, Parquet or GraphML"
_UNPACK = "Unpack it, or make one plain zip of it"
# Each one's name, its suffixes, a pattern for how its text begins, and the remedy.
_NOT_READ = [
    ("an old Excel workbook", ".xls .xlsb", "", _AS_TABLE),
    ("an OpenDocument or Numbers spreadsheet", ".ods .numbers", "", _AS_TABLE),
    ("a document", ".pdf .doc .docx .rtf", "", "Give the table itself, as CSV or xlsx"),
    ("a database", ".db .sqlite .sqlite3 .duckdb .mdb .accdb .sql .dump", "", "Export its tables as CSV"),
    ("an Arrow, Avro, ORC or HDF file", ".feather .arrow .avro .orc .h5 .hdf5", "", "Save it as Parquet"),
    ("a statistics program's own file", ".rds .rdata .dta .sav .sas7bdat .arff .mat", "", _AS_TABLE),
    ("a Python object", ".pkl .pickle .gpickle .npy .npz .pt", "", _AS_ANY),
    ("an archive", ".zip .tar .tgz .7z .rar .bz2 .xz .zst", "", _UNPACK),
    ("a LinkLens checkpoint", ".lens", "", "Give the data that it was trained on"),
    ("YAML", ".yml .yaml", "", "Give the table that goes with it"),
    ("a Gephi or Cytoscape project", ".gephi .cys .cyjs .cx .cx2", "", _AS_GRAPHML),
    ("GEXF", ".gexf", r"<gexf\b", _AS_GRAPHML),
    ("XGMML", ".xgmml", r"<graph\s", _AS_GRAPHML),
    ("GML", ".gml", r"(?:Creator .*\s*(?:Version .*\s*)?)?graph\s*\[", _AS_GRAPHML),
    ("Graphviz DOT", ".dot .gv", r"(?:strict )?(?:di)?graph\b[^\n\t,]*\{", _AS_GRAPHML),
    ("Pajek or GDF", ".gdf .paj", r"(?i:\*vertices|\*network|nodedef>)", _AS_GRAPHML),
    ("a Cypher script", ".cypher .cql", "", "Export the graph as CSV or GraphML"),
    ("HDT", ".hdt", "", _AS_RDF),
    ("OWL/XML", ".owx", r"<(?:\w+:)?Ontology\b", _AS_RDF),
    ("OWL's functional or Manchester syntax", ".ofn .omn", r"(?:Prefix|Ontology)(?:\(|: )", _AS_RDF),
    ("a web page", ".html .htm", r"(?i:<html\b)", "Download the data itself"),
    ("JSON, and not JSON-LD", ".json .jsonl .ndjson", r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:', _AS_ANY),
]
# What may stand before the first element of XML, or the first statement of the other formats.
_PREAMBLE = re.compile(
    r"(?:\s+|<\?.*?\?>|<!--.*?-->|(?i:<!DOCTYPE)[^\[>]*(?:\[.*?\]\s*)?>|#[^\n]*)*+", re.DOTALL
)
_BY_OPENING: dict[str, Format] = {
    r"<graphml\b": "GraphML",
    r"(?s:<(?:\w+:)?RDF\b[^>]*>(?:\s|<!--.*?-->)*+)?<(?:\w+:)?(?:Alignment|Cell)\b": "an OAEI alignment",
    r"<(?:\w+:)?RDF\b|<\w+:\w+\s[^>]*22-rdf-syntax-ns#": "RDF/XML",
    r'(?s:[\[{].*?"@(?:context|graph|id)"\s*:)': "JSON-LD",
    r"(?i:@?prefix [\w.-]*:|@?base)\s*<": "Turtle",
    r"format-version: |\[Term\]\n": "OBO",
}


def format_of(file: File, encoding: str | None) -> Format:
    """Tell the format by the suffix or, for one such as .xml, .owl or .txt, by how the file begins."""
    if isinstance(file, InMemory):
        return "a DataFrame" if isinstance(file.content, pd.DataFrame) else "a networkx graph"
    if (suffix := kind_of(file)) in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    for name, suffixes, pattern, remedy in _NOT_READ:
        if suffix in suffixes.split() and not pattern:
            raise _refusal(file, name, remedy)
    text = read_text(file, encoding, OPENING_CHARACTERS)
    opening = _PREAMBLE.sub("", text, 1)
    for pattern, found in _BY_OPENING.items():
        if re.match(pattern, opening):
            return found
    for name, suffixes, pattern, remedy in _NOT_READ:
        if suffix in suffixes.split() or (pattern and re.match(pattern, opening)):
            raise _refusal(file, name, remedy)
    if suffix in (".owl", ".rdf", ".rdfs", ".skos", ".n3"):
        return "RDF/XML" if re.match(r"\s*<(?:[?!]|[\w:]+[\s>])", text) else "Turtle"
    if suffix == ".xml" or text.lstrip().startswith("<?xml"):
        raise _refusal(file, "XML, and neither RDF/XML nor GraphML", "Convert it to CSV")
    return "delimited text"


def _refusal(file: File, name: str, remedy: str) -> LinkLensError:
    return LinkLensError(f"{file} is {name}, which LinkLens does not read.", f"{remedy}.")
