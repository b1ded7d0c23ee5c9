"""Graphs of any size, with hubs as real ones have them, and a pattern that can be learned."""

from pathlib import Path

import numpy as np

FACTS_PER_ENTITY = 8
GROUP_SIZE = 40
SHARE_TO_HUBS = 0.3
SYLLABLES = ["ka", "lo", "mé", "ni", "ru", "sa", "tø", "vi", "za", "bü", "do", "fe", "gu", "hi", "ja", "pe"]


def names(count: int) -> list[str]:
    """All different, with capitals and accents."""
    codes = (f"{number * 2654435761 % 16**8:08x}" for number in range(count))
    spelt = str.maketrans(dict(zip("0123456789abcdef", SYLLABLES, strict=True)))
    return [f"{code[:3]} {code[3:]}".translate(spelt).title() for code in codes]


def facts(count: int, seed: int = 0) -> np.ndarray:
    """A relation leads from one group to a few members of another, or else to a hub, by Zipf's law."""
    random = np.random.default_rng(seed)
    entities, relations = max(12, count // FACTS_PER_ENTITY), int(np.clip(count // 100, 3, 60))
    head, relation = random.integers(entities, size=count), random.zipf(1.3, count) % relations
    in_pattern = (head // GROUP_SIZE + relation + 1) * GROUP_SIZE + relation + random.integers(3, size=count)
    tail = np.where(random.random(count) < SHARE_TO_HUBS, random.zipf(1.2, count), in_pattern) % entities
    return np.stack([head, relation, tail], 1)


def write_table(path: Path, count: int) -> Path:
    rows = facts(count)
    named = names(int(rows[:, ::2].max()) + 1)
    with path.open("w", encoding="utf-8") as file:
        file.write("head,relation,tail\n")
        file.writelines(f"{named[head]},link {link},{named[tail]}\n" for head, link, tail in rows.tolist())
    return path
