"""Parsers for the Factbook's free text."""

import html
import re

from .spellings import NOT_PRODUCTS, PRODUCT_SYNONYMS, RELIGIONS

NOTE = re.compile(r"<br|\bnote(?: \d)?\s*[:-]", re.IGNORECASE)
BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# Commas inside a number or inside brackets do not end an item.
SEPARATOR = re.compile(r"(?:;|,(?!\d{3}))(?![^()]*\))")
QUANTIFIER = re.compile(
    r"^(?:and |some |abundant |extensive |limited |low-grade |including )*"
    r"(?:(?:small |major |unexploited )?(?:deposits|reserves|amounts|quantities) of )?"
    r"| (?:deposits|reserves)$"
)


def plain(text: str) -> str:
    """Drop the markup, and everything from the first note on."""
    text = NOTE.split(html.unescape(text))[0]
    return " ".join(re.sub(r"<[a-z/][^<>]*>", "", text).split())


def without_brackets(text: str) -> str:
    while BRACKETED.search(text):
        text = BRACKETED.sub("", text)
    return " ".join(text.split())


def list_items(text: str) -> list[str]:
    """The items of a list, less asides in brackets and lead-ins that end in a colon."""
    items = (item.split(":")[-1].strip(" .*") for item in SEPARATOR.split(without_brackets(plain(text))))
    return [item for item in items if item]


def products(text: str) -> list[str]:
    items = (QUANTIFIER.sub("", item.lower()) for item in list_items(text))
    terms = (term for item in items for term in PRODUCT_SYNONYMS.get(item, item).split(" + "))
    return list(dict.fromkeys(term for term in terms if term not in NOT_PRODUCTS))


def neighbours(text: str) -> list[str]:
    text = without_brackets(plain(text).replace("Denmark (Greenland)", "Greenland"))
    return list(dict.fromkeys(re.findall(r"([A-Z][^\d;,]*?) [\d,.]+ km", text)))


def shares(text: str) -> list[tuple[str, float]]:
    """Names with their percentages. A name may hold a comma, as in "Congo, Republic of the 5%"."""
    found = re.findall(r"([^\W\d][^%;]*?) ?(<)?(\d+(?:\.\d+)?)(?:-[\d.]+)?%", without_brackets(plain(text)))
    return [(name, 0.0 if below else float(share)) for name, below, share in found]


def religions(text: str, least_share: float) -> list[str]:
    known = [(RELIGIONS[name], share) for name, share in shares(text) if name in RELIGIONS]
    totals = {religion: sum(s for r, s in known if r == religion) for religion, _ in known}
    return [religion for religion, total in totals.items() if total >= least_share]


def memberships(text: str) -> list[tuple[str, str]]:
    """Each organization with its status, which is empty for an ordinary member."""
    found = []
    for item in SEPARATOR.split(plain(text).split(":")[-1]):
        if name := without_brackets(item):
            status = re.search(r"\((.*?)\)", item)
            found.append((name, status[1] if status else ""))
    return found


def capitals(text: str) -> list[str]:
    # What follows a capital's name in lower case is a remark: "Chisinau in Romanian".
    text = plain(text).replace("Washington, D.C.", "Washington DC")
    names = (re.split(r" (?:in|is) ", item)[0] for item in list_items(text))
    return [name for name in names if name[0].isupper()]


def former_rulers(text: str) -> list[str]:
    """The powers named in "28 July 1821 (from Spain)"; mandates and trusteeships are left out."""
    clauses = re.findall(r"\((?:declared )?(?:independence )?from ([^();]*)[;)]", plain(text))
    # "State Union of Serbia and Montenegro" is one state, and splitting it would name two wrong ones.
    simple = (clause for clause in clauses if not re.search(",|mandate|trusteeship|Union of", clause))
    return [name.removeprefix("the ") for clause in simple for name in clause.split(" and ")]


def sovereign(text: str) -> str | None:
    """The state named in a dependency status, unless the tie is only a free association."""
    text = plain(text).replace("British crown", "of the UK")
    states = "UK|US|France|Australia|New Zealand|Norway|Denmark|Netherlands|China"
    found = re.search(rf"\bof (?:the )?({states})\b", text)
    return found[1] if found and "free association" not in text else None
