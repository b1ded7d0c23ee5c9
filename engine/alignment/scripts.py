"""Whether two graphs' names are in different scripts, so that their spelling says nothing."""

from collections import Counter
from collections.abc import Sequence

from ..graph.ngrams import script_of
from ..graph.vocabulary import fold

NAMES_JUDGED = 2000  # for the script
SHARED_SCRIPT = 0.5


def differing_scripts(ours: Sequence[str], theirs: Sequence[str]) -> tuple[str, str] | None:
    """Each side's main script, if most names of one side are in a script that the other's are not."""
    first, second = _script_shares(ours), _script_shares(theirs)
    if not first or not second or sum(min(first[s], second.get(s, 0)) for s in first) >= SHARED_SCRIPT:
        return None
    return max(first, key=first.__getitem__), max(second, key=second.__getitem__)


def _script_shares(names: Sequence[str]) -> dict[str, float]:
    scripts = (
        Counter(script_of(mark) for mark in fold(name) if mark.isalpha()) for name in names[:NAMES_JUDGED]
    )
    main = Counter(letters.most_common(1)[0][0] for letters in scripts if letters)
    return {script: count / main.total() for script, count in main.items()}
