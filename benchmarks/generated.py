"""Graphs of any size, with hubs as real ones have them, and a pattern that can be learned."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

GROUP_SIZE = 40
SHARE_TO_HUBS = 0.3
SYLLABLES = ["ka", "lo", "mé", "ni", "ru", "sa", "tø", "vi", "za", "bü", "do", "fe", "gu", "hi", "ja", "pe"]
FACTS_PER_TASK, PAIRS_PER_TASK, CANDIDATES_PER_TASK = 10_000, 200, 1000  # about as in Wiki-One
SHARE_IN_EACH_GRAPH, SHARE_RENAMED = 0.8, 0.25


def names(count: int) -> list[str]:
    """All different, with capitals and accents."""
    codes = (f"{number * 2654435761 % 16**8:08x}" for number in range(count))
    spelt = str.maketrans(dict(zip("0123456789abcdef", SYLLABLES, strict=True)))
    return [f"{code[:3]} {code[3:]}".translate(spelt).title() for code in codes]


def facts(count: int, per_entity: int = 8) -> np.ndarray:
    """A relation leads from one group to a few members of another, or else to a hub, by Zipf's law."""
    random = np.random.default_rng(0)
    entities, relations = max(12, count // per_entity), int(np.clip(count // 100, 3, 60))
    head, relation = random.integers(entities, size=count), random.zipf(1.3, count) % relations
    in_pattern = (head // GROUP_SIZE + relation + 1) * GROUP_SIZE + relation + random.integers(3, size=count)
    tail = np.where(random.random(count) < SHARE_TO_HUBS, random.zipf(1.2, count), in_pattern) % entities
    return np.stack([head, relation, tail], 1)


def write_table(path: Path, count: int) -> Path:
    rows = facts(count)
    return _write(
        path, [("head", "relation", "tail")], _named(rows, names(rows[:, ::2].max() + 1)), between=","
    )


def write_records(path: Path, count: int) -> Path:
    """Ten columns: an id, a name, a type, two of categories, one of lists, prose, two numbers and a date."""
    random, named = np.random.default_rng(0), names(count)
    makers, towns, first, second = (random.zipf(1.2, count) % size for size in (20_000, 3000, 500, 500))
    days = np.datetime64("1990-01-01") + random.integers(12_000, size=count)
    rows = (
        [
            f"P{at:07}",
            name,
            ("Tool", "Part", "Kit")[at % 3],
            f"{named[makers[at]]} Works",
            f"{named[towns[at]]} Bay",
            f"{named[first[at]]}; {named[second[at]]}".lower(),
            f'"{name}, made by {named[makers[at]]}, goes well with {named[at - 1]} and {named[at - 2]}."',
            f"{at * 7919 % 100_000 / 100}",
            f"{at % 977}",
            str(days[at]),
        ]
        for at, name in enumerate(named)
    )
    header = "id,name,type,maker,town,tags,description,price,stock,released"
    return _write(path, [header.split(",")], rows, between=",")


def write_two_catalogues(folder: Path, count: int) -> tuple[Path, Path, Path]:
    """Two shops' tables of products, and the true pairs. A fifth of each table has no partner.

    Products come in families that differ in one word and in the model number. The second shop has other
    headings, drops and misspells words, leaves cells empty and changes the prices.
    """
    random, total = np.random.default_rng(0), round(count * (2 - SHARE_IN_EACH_GRAPH))
    family, vocabulary = np.arange(total) // 4, np.array([name.split()[1] for name in names(30_000)])
    words = vocabulary[random.zipf(1.1, (total, 16)) % len(vocabulary)]
    words[:, 1:] = words[4 * family, 1:]
    makers = np.array(names(2000))[random.zipf(1.3, total) % 2000][4 * family]
    models = [
        f"{maker[:2].upper()}-{number:05}"
        for maker, number in zip(makers, random.integers(10**5, size=total), strict=True)
    ]
    prices, days = (
        random.lognormal(4, 1, total),
        np.datetime64("2010-01-01") + random.integers(5000, size=total),
    )

    def ours(at: int) -> list[str]:
        name = " ".join([*words[at, :4], models[at]])
        return [f"A{at}", name, makers[at], " ".join(words[at, 4:]), f"{prices[at]:.2f}", str(days[at])]

    def theirs(at: int) -> list[str]:
        chances = random.random(20)
        kept = [
            word[:-1] if chance < 0.2 else word
            for word, chance in zip(words[at, :4], chances, strict=False)
            if chance < 0.85
        ]
        name = " ".join(
            [makers[at], *kept[::-1], *([models[at].replace("-", "")] if chances[4] < 0.5 else [])]
        )
        cells = [
            makers[at],
            " ".join(words[at, 4:][chances[8:] < 0.6]),
            f"{prices[at] * (0.9 + chances[5] / 5):.2f}",
            str(days[at]),
        ]
        return [f"B{number[at]}", name, *(cell if random.random() < 0.8 else "" for cell in cells)]

    order, number = random.permutation(total), random.permutation(total)
    shared = order[total - count : count]
    return (
        _write(
            folder / "ours.csv",
            [["id", "name", "maker", "description", "price", "released"]],
            map(ours, order[:count]),
            between=",",
        ),
        _write(
            folder / "theirs.csv",
            [["id", "title", "brand", "details", "cost", "since"]],
            map(theirs, order[-count:]),
            between=",",
        ),
        _write(
            folder / "gold.csv",
            [["source", "target"]],
            ([f"A{at}", f"B{number[at]}"] for at in shared),
            between=",",
        ),
    )


def write_tasks(folder: Path, count: int) -> Path:
    """In Wiki-One's layout, and as sparse as NELL-One. A task's pairs are those of a background relation."""
    random, rows = np.random.default_rng(0), facts(count, per_entity=3)
    named, tasks, candidates = names(rows[:, ::2].max() + 1), {}, {}
    for number in range(count // FACTS_PER_TASK):
        own = random.choice(rows[rows[:, 1] == 1 + number % 59], PAIRS_PER_TASK, replace=False)
        task = f"task {number}"
        tasks[task] = [(head, task, tail) for head, _, tail in _named(own, named)]
        listed = np.union1d(own[:, 2], random.choice(rows[:, 2], CANDIDATES_PER_TASK))
        candidates[task] = [named[entity] for entity in listed]
    _write(folder / "path_graph", _named(rows, named))
    for part, places in {"train": range(8), "dev": [8], "test": [9]}.items():
        chosen = {task: pairs for at, (task, pairs) in enumerate(tasks.items()) if at % 10 in places}
        (folder / f"{part}_tasks.json").write_text(json.dumps(chosen))
    (folder / "rel2candidates.json").write_text(json.dumps(candidates))
    return folder


def write_pair(folder: Path, entities: int) -> Path:
    """In OpenEA's layout, and as dense as DWY100K. The second graph misspells each name, or has another."""
    random, rows, spare = np.random.default_rng(0), facts(6 * entities, per_entity=6), names(2 * entities)
    ours, present = spare[:entities], np.arange(entities)
    theirs = [
        f"{other}x"
        if random.random() < SHARE_RENAMED
        else name[: (at := random.integers(len(name)))] + "x" + name[at:]
        for name, other in zip(ours, spare[entities:], strict=True)
    ]
    for side, named in enumerate((ours, theirs), 1):
        kept = rows[random.random(len(rows)) < SHARE_IN_EACH_GRAPH]
        _write(folder / f"rel_triples_{side}", _named(kept, named))
        present = np.intersect1d(present, kept[:, ::2])
    _write(folder / "ent_links", ((ours[entity], theirs[entity]) for entity in present))
    return folder


def _named(rows: np.ndarray, named: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return ((named[head], f"link {link}", named[tail]) for head, link, tail in rows.tolist())


def _write(path: Path, *parts: Iterable[Sequence[str]], between: str = "\t") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{between.join(row)}\n" for rows in parts for row in rows)
    return path
