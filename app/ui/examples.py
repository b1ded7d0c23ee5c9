"""The prepared examples on the demo. Tests hold what each one says to the shipped checkpoints."""

from dataclasses import dataclass

Parameters = dict[str, str | list[str]]


@dataclass(frozen=True)
class Example:
    tag: str
    title: str
    story: str
    page: str
    parameters: Parameters


MISSING_LINKS = Example(
    "KBGAT",
    "What is missing?",
    "Ask for Peru's natural resources. The data lacks zinc, and zinc is the first suggestion.",
    "complete",
    {
        "model": "demo:kbgat",
        "relation": "has natural resource",
        "given": "Peru",
        "ranker": "combined",
        "show": "new",
    },
)
FEW_EXAMPLES = Example(
    "FSRL",
    "Teach it by example",
    "Give three pairs such as France → French, and no name for the relation. Then ask what fits Peru.",
    "complete",
    {
        "model": "demo:fsrl",
        "ref_head": ["France", "Brazil", "Egypt"],
        "ref_tail": ["French", "Portuguese", "Arabic"],
        "given": "Peru",
    },
)
TWO_LANGUAGES = Example(
    "NMN",
    "Match across languages",
    "Find 秘鲁 in an English graph, see which of its neighbours agree, and accept or reject the match.",
    "align",
    {"model": "demo:nmn", "source": "秘鲁"},
)
TWO_TABLES = Example(
    "Records",
    "Match two tables",
    "One list of countries has the Holy See, and another Vatican City. See which fields say they are one.",
    "align",
    {"model": "demo:records", "source": "Holy See"},
)
A_FAILURE = Example(
    "A failure",
    "See it be wrong",
    "KBGAT has Mexico among Peru's likeliest neighbours, far to the north. Look at what that rests on.",
    "explain",
    {"model": "demo:kbgat", "relation": "borders", "head": "Peru", "tail": "Mexico", "ranker": "kbgat"},
)
EXAMPLES = [MISSING_LINKS, FEW_EXAMPLES, TWO_LANGUAGES, TWO_TABLES, A_FAILURE]

# Who comes to Complete to work gets the best ranker, and suggestions on the first screen.
COMPLETE_OPENS_ON: list[Parameters] = [
    {"model": "demo:kbgat", "relation": "generates electricity from", "given": "Peru", "show": "new"},
    FEW_EXAMPLES.parameters,
]
EXPLAIN_OPENS_ON: Parameters = {
    "model": "demo:kbgat",
    "relation": "exports to",
    "head": "Peru",
    "tail": "Brazil",
}
