"""Writing small files, and looking at what is read from them."""

import openpyxl

from linklens.engine.graph.attributes import values_of
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources


def graph_of(*data, **options):
    return read_dataset(Sources.of(data, **options)).content


def facts_of(*data, by="ids", **options):
    graph = graph_of(*data, **options)
    entities, relations = getattr(graph.entities, by), getattr(graph.relations, by)
    return {(entities[head], relations[link], entities[tail]) for head, link, tail in graph.facts}


def entities_of(*data, **options):
    return described(graph_of(*data, **options).entities)


def described(entities):
    """By id: the label, and then whatever else the entity has."""
    about = entities.descriptions
    columns = {"names": about.names, "types": about.types}
    columns |= {name: attribute.values for name, attribute in about.attributes.items()}
    return {
        name: {"label": entities.labels[number]}
        | {key: found for key, column in columns.items() if (found := values_of(column, number))}
        for number, name in enumerate(entities.ids)
    }


def roles_of(report):
    return {column.column: column.role for column in report.columns}


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
