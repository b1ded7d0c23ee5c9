"""The folders that public benchmarks come in."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import LinkLensError
from ..graph.attributes import Descriptions, texts
from ..graph.graph import Graph, GraphPair, Part
from ..graph.triples import Triples
from .assembly import Assembly
from .content import Content
from .dataset import NameSources
from .graph_files import read_graph
from .inputs import File, Stored, contents
from .links import read_links
from .vectors import VECTOR_LIST


class Benchmark:
    def __init__(self, assembly: Assembly, folder: Stored) -> None:
        self.assembly, self.folder, self.reader = assembly, folder, assembly.reader
        self.facts_reader = replace(self.reader, reading=assembly.sources.graphs[0].reading)
        self.names = NameSources(encoding=self.reader.reading.encoding)

    def read(self) -> tuple[str, Graph | GraphPair]:
        """What its layout is called, and its graph or graphs."""
        folder = self.folder
        if (folder / "path_graph").exists():
            return "few-shot benchmark", self._fewshot(folder)
        if (folder / "ent_ids_1").exists():
            return "DBP15K-style alignment benchmark", self._dbp15k(folder)
        if (folder / "rel_triples_1").exists():
            return "OpenEA-style alignment benchmark", self._openea(folder)
        files = {
            file.name.lower().partition(".")[0]: file for file in reversed(contents(folder)) if file.is_file()
        }
        if "train" not in files:
            raise LinkLensError(
                f"The folder {folder} holds no train, path_graph, ent_ids_1 or rel_triples_1 file.",
                "Give a file of facts or records by itself, or a benchmark's own folder.",
            )
        train = self._facts(files["train"])
        held_out = {Part.VALID: files.get("valid") or files.get("dev"), Part.TEST: files.get("test")}
        read = {part: self._facts(file) for part, file in held_out.items() if file}
        labels = {name: label for each in (train, *read.values()) for name, label in each.labels.items()}
        more = {part: each.facts for part, each in read.items()}
        return "link benchmark", self._graph(files["train"], replace(train, labels=labels), 0, more)

    def _fewshot(self, folder: Stored) -> Graph:
        background, rows = self._facts(folder / "path_graph"), {}
        for part, name in {Part.TASK: "train", Part.VALID: "dev", Part.TEST: "test"}.items():
            tasks = self._json(folder / f"{name}_tasks.json").values()
            own = [fact for facts in tasks for fact in facts]
            if not all(len(fact) == 3 and all(isinstance(cell, str) for cell in fact) for fact in own):
                raise LinkLensError(f"{name}_tasks.json must list [head, relation, tail] for each relation.")
            rows[part] = Triples(own)
        listed = np.array(list(self._json(folder / "ent2ids", optional=True)), object)
        named = {*listed, *background.facts.entities(), *(n for own in rows.values() for n in own.entities())}
        described = background.descriptions + Descriptions(types=_nell_types(named))
        content = replace(background, entities=listed, descriptions=described)
        graph = self._graph(folder / "path_graph", content, 0, rows)
        entity, relation = graph.entities.number_of, graph.relations.number_of
        candidates = [
            (relation[name], entity[tail])
            for name, tails in self._json(folder / "rel2candidates.json", optional=True).items()
            for tail in tails
            if name in relation and tail in entity
        ]
        return replace(graph, candidates=np.unique(np.array(candidates, np.int64).reshape(-1, 2), axis=0))

    def _dbp15k(self, folder: Stored) -> GraphPair:
        iris = [self._mapping(folder / f"ent_ids_{side}") for side in (1, 2)]
        source, target = (self._numbered_side(folder, side, iris[side - 1]) for side in (1, 2))
        translated = self._mapping(folder / "ent_ids_1_trans_goo")
        translations = {iris[0][key]: name for key, name in translated.items() if key in iris[0]}
        self.names = replace(self.names, translations=translations)
        if (folder / VECTOR_LIST).exists():
            rows = [{iri: int(key) for key, iri in side.items()} for side in iris]
            order = [rows[at][iri] for at, graph in enumerate((source, target)) for iri in graph.entities.ids]
            vector_file = self.assembly.sources.paths[0] / VECTOR_LIST
            self.names = replace(self.names, vector_file=vector_file, vector_rows=order)
        # SRPRS repeats its seeds among the reference links. Read first, they stay out of the test.
        seeds = folder / "sup_ent_ids"
        files = {Part.TRAIN: seeds} if seeds.exists() else {}
        files[Part.TEST] = folder / "ref_ent_ids"
        return read_links(self.reader, source, target, files, aliases=iris)

    def _numbered_side(self, folder: Stored, side: int, iris: dict[str, str]) -> Graph:
        file = folder / f"triples_{side}"
        relations, content = self._mapping(folder / f"rel_ids_{side}"), self._facts(file)
        if unknown := next((key for key in content.facts.entities() if key not in iris), None):
            raise LinkLensError(
                f"{file} uses the entity {unknown}, which ent_ids_{side} lacks.", "Add it there."
            )
        named = ([iris[head], relations.get(link, link), iris[tail]] for head, link, tail in content.facts)
        entities = np.array(list(iris.values()), object)
        return self._graph(file, replace(content, facts=Triples(named), entities=entities), side, {})

    def _openea(self, folder: Stored) -> GraphPair:
        triples = {side: folder / f"rel_triples_{side}" for side in (1, 2)}
        source, target = (self._graph(file, self._facts(file), side, {}) for side, file in triples.items())
        files = {Part.TEST: folder / "ent_links"}
        if (fold := folder / "721_5fold" / "1").is_dir():
            parts = {Part.TRAIN: "train", Part.VALID: "valid", Part.TEST: "test"}
            files = {part: fold / f"{name}_links" for part, name in parts.items()}
        return read_links(self.reader, source, target, files)

    def _graph(self, file: File, content: Content, side: int, held_out: Mapping[Part, Triples]) -> Graph:
        labels = [self._mapping(self.folder / name) for name in ("entity2text.txt", "relation2text.txt")]
        is_few_shot = Part.TASK in held_out
        return self.assembly.graph(file, content, side, held_out, labels, keep_order=is_few_shot)

    def _facts(self, file: File) -> Content:
        """Read one of a benchmark's files. They all keep to the order of columns that the first has."""
        before = len(self.reader.columns)
        content = read_graph(self.facts_reader, file, is_edges=True)
        columns = self.reader.columns[before:]
        roles = [column.role for column in columns]
        if sorted(roles) == ["head", "relation", "tail"] and columns[0].column == "column 1":
            order = [str(roles.index(part) + 1) for part in ("head", "relation", "tail")]
            self.facts_reader = replace(self.reader, reading=replace(self.reader.reading, columns=order))
        return content

    def _mapping(self, file: Stored) -> dict[str, str]:
        """A benchmark's `key<TAB>value` file; empty if the benchmark comes without it."""
        lines = self.reader.text(file).split("\n") if file.exists() else []
        pairs = (line.partition("\t") for line in lines if line.strip())
        return {key.strip(): value.strip() for key, _, value in pairs}

    def _json(self, file: Stored, optional: bool = False) -> dict[str, Any]:
        if optional and not file.exists():
            return {}
        try:
            return dict(json.loads(self.reader.text(file)))
        except (ValueError, TypeError) as error:
            raise LinkLensError(f"{file} is not a JSON object ({error}).", "Copy the file again.") from error


def _nell_types(ids: Iterable[str]) -> pd.Series:
    """NELL's ids name their type, as concept:city:lima does."""
    typed = [name for name in ids if name.startswith("concept:") and name.count(":") > 1]
    return texts([name.split(":")[1] for name in typed], typed)
