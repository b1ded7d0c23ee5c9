"""Small generated graphs with patterns planted in them, and settings that train on them in a moment."""

import random

import pandas as pd

from linklens import engine

TINY = {
    "kbgat": {
        "steps": 120,
        "pretraining_steps": 40,
        "dim": 16,
        "input_dim": 16,
        "num_filters": 4,
        "rule_walks": 30,
        "path_steps": 6,
        "path_dim": 16,
        "path_layers": 2,
        "path_edges": 150,
        "path_answer_edges": 150,
        "planted_errors": 60,
        "validations": 2,
    },
    "fsrl": {
        "steps": 150,
        "pretraining_steps": 60,
        "dim": 16,
        "learning_rate": 0.005,
        "validations": 2,
        "evidence_episodes": 12,
    },
    "nmn": {
        "steps": 8,
        "pretraining_steps": 15,
        "dim": 48,
        "candidates": 20,
        "refresh_every": 4,
        "validations": 2,
    },
}
BRIEF = {"steps": 4, "pretraining_steps": 4}
GROUPS = 8
HELD_OUT = ("person 3", "has team", "team 3")


def club_facts():
    """People in groups. A person's town, team, language and so on follow from their group."""
    facts = []
    for person in range(96):
        group = person % GROUPS
        for kind in ("town", "team", "language", "food", "colour", "song"):
            facts.append((f"person {person}", f"has {kind}", f"{kind} {group}"))
        facts.append((f"person {person}", "knows", f"person {(person + GROUPS) % 96}"))
    for group in range(GROUPS):
        kinds = ("team", "language", "food", "colour", "song")
        facts += [(f"{kind} {group}", "from", f"town {group}") for kind in kinds]
    return facts


def trade_facts():
    """Enough relations for the evidence to learn from. Each has synonyms, of which some stay in training."""
    draw = random.Random(0)
    goods = {(firm, line): draw.randrange(60) for firm in range(20) for line in range(4)}
    return [
        (f"firm {firm}", f"{verb} {line}", f"good {good}")
        for (firm, line), good in goods.items()
        for verb in ("makes", "stocks", "sells", "ships")
    ]


def twin_graphs():
    """Two samples of one graph. Each name is borne by two entities, so names alone are half right."""
    draw = random.Random(0)
    names = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=8)) for _ in range(60)]
    edges = [(a, b) for a in range(120) for b in draw.sample(range(120), 3) if a != b]
    left, right = (
        [f"http://{side}.example/{n}/{names[n // 2]}" for n in range(120)] for side in ("left", "right")
    )
    sides = [
        [(ids[a], relation, ids[b]) for a, b in edges if draw.random() < 0.9]
        for ids, relation in ((left, "near"), (right, "close to"))
    ]
    return *sides, list(zip(left, right, strict=True))[:110]


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def link_benchmark(folder, test):
    facts = [fact for fact in random.Random(0).sample(club_facts(), len(club_facts())) if fact != HELD_OUT]
    for name, rows in {"train": facts[40:], "valid": facts[:40], "test": test}.items():
        write_rows(folder / f"{name}.txt", rows)
    return folder


def write_twins(folder):
    left, right, links = twin_graphs()
    for name, rows in {"rel_triples_1": left, "rel_triples_2": right, "ent_links": links}.items():
        write_rows(folder / name, rows)
    return folder


def question(model):
    """Arguments to `explain` that suit the model."""
    if model.summary.model == "nmn":
        source, target = twin_graphs()[2][5]
        return {"source": source, "target": target}
    return {"head": "person 3", "relation": "has team", "tail": "team 3"}


def answers(model, **options):
    """The ranked answers to that question, as a DataFrame."""
    asked = question(model)
    if "source" in asked:
        return engine.align(model, source=asked["source"], top=20, **options).to_frame()
    return engine.complete(model, head=asked["head"], relation=asked["relation"], top=0, **options).to_frame()


def noisy_pair(size=400, shared=300):
    """Two graphs with misspelt names, some of them borne twice. The first `shared` entities have partners."""
    draw = random.Random(0)
    names = ["".join(draw.choices("abcdefghijklmnop", k=7)) for _ in range(2 * size)]
    names[1:60:2] = names[0:60:2]
    left = [f"http://left.example/{n}/{names[n]}" for n in range(size)]
    right = [
        f"http://right.example/{n}/{names[n][:-1]}x"
        if n < shared
        else f"http://right.example/{n}/{names[size + n]}"
        for n in range(size)
    ]

    def facts(among):
        return [(a, draw.randrange(4), b) for a in among for b in draw.sample(range(size), 3) if a != b]

    common = [fact for fact in facts(range(shared)) if fact[2] < shared]
    sides = [
        [
            (ids[a], f"{word} {r}", ids[b])
            for a, r, b in common + facts(range(shared, size))
            if draw.random() < 0.9
        ]
        for ids, word in ((left, "link"), (right, "tie"))
    ]
    present = {entity for side in sides for fact in side for entity in fact[::2]}
    return *sides, [link for link in zip(left[:shared], right, strict=False) if set(link) <= present]


def two_shops(size=200, shared=140):
    """Two tables of products, under other headings. The first `shared` rows of each are the same products.

    Products come in fours that share a name, and only their details, prices and dates tell them apart.
    """
    draw = random.Random(0)
    word = lambda: "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=7))  # noqa: E731
    names, products = [f"{word()} {word()}" for _ in range(size)], []
    for n in range(2 * size - shared):
        details = [word() for _ in range(4)]
        day = pd.Timestamp("2001-01-01") + pd.Timedelta(days=draw.randrange(6000))
        products.append((names[n % (size // 2)], details, draw.randrange(500, 90_000) / 100, day))
    ours = [
        (f"L{n}", name, " ".join(details), price, f"{day:%Y-%m-%d}")
        for n, (name, details, price, day) in enumerate(products[:size])
    ]
    theirs = [
        (
            f"R{n}",
            name.upper(),
            f"{day:%d %b %Y}",
            round(price * draw.uniform(0.95, 1.05), 2),
            " ".join([word(), *details[:0:-1]]),
        )
        for n, (name, details, price, day) in enumerate(products[:shared] + products[size:])
    ]
    left = pd.DataFrame(ours, columns=["id", "name", "details", "price", "released"])
    right = pd.DataFrame(theirs, columns=["id", "title", "since", "cost", "blurb"])
    return left, right, pd.DataFrame({"source": left.id[:shared], "target": right.id[:shared]})


def train_records(left, right, links=None, out=None, **settings):
    settings = TINY["nmn"] | BRIEF | settings
    return engine.train("nmn", left, right, links=links, out=out, settings=settings, device="cpu")


def matched(model, **options):
    return {(m.source, m.target) for m in engine.align(model, **options).matches if m.confidence > 0.5}


def train_pair(folder, left, right, links=None, out=None, **settings):
    files = [write_rows(folder / f"{name}.tsv", rows) for name, rows in (("left", left), ("right", right))]
    listed = write_rows(folder / "links.tsv", links) if links else None
    return engine.train(
        "nmn", *files, links=listed, out=out, settings=TINY["nmn"] | BRIEF | settings, device="cpu"
    )


def write_named_twins(folder, left_names, right_names):
    """Two rings of the given names, in which the nth of one is the nth of the other."""
    for file, names in {"rel_triples_1": left_names, "rel_triples_2": right_names}.items():
        write_rows(folder / file, [(name, "next", names[at - 1]) for at, name in enumerate(names)])
    write_rows(folder / "ent_links", list(zip(left_names, right_names, strict=True))[:4])
    return folder
