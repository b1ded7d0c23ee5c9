"""The words of the names: which are forms of one word, and which stand around an entity."""

from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix
from scipy import sparse

from ...graph.edges import ranges
from ...graph.graph import Flags, Numbers
from ...graph.ngrams import unit_rows
from ...graph.words import trigrams_of
from ..inverted_index import sharing_terms
from .likeness import Documents
from .names import NameIndex
from .values import Hidden, Values

MIN_LETTERS, FORMS_TRIED = 4, 16
# Two words are forms of one if they begin with this many of the same letters, and are this alike, in percent.
FORMS = ((2, 75), (5, 65))
MIN_SWAPS = 2
FEW_FACTS = 10  # an entity with more has so many words around it that they would explain anything


class Lexicon:
    """What is known of the names' words before anything is matched."""

    def __init__(self, values: Values, names: NameIndex, all_text: Documents) -> None:
        self.values, self.names, self._all_text = values, names, all_text
        self.words = values.bags.words[values.name_rows].sign().sorted_indices()  # [names, words]
        vocabulary = values.bags.vocabulary
        self.is_number = np.array([word[0].isdigit() for word in vocabulary], bool)
        # An initial stands for its word, as in "J. Smith". Any other word is its own initial here.
        letters = {word: at for at, word in enumerate(vocabulary) if len(word) == 1 and word.isalpha()}
        self.initials = np.array([letters.get(word[0], at) for at, word in enumerate(vocabulary)], np.int64)
        alike = _spelt_alike(vocabulary, np.unique(self.words.indices))
        self.spellings = WordForms(self, alike + sparse.eye_array(len(vocabulary), dtype=np.float32))
        others = np.arange(values.pair.num_entities, len(names.owners))
        self.synonyms = np.column_stack([names.owners[others], others])  # a label, and another name for it

    def context(self, entities: Numbers, hidden: Hidden) -> sparse.csr_array:
        """[entities, words]: all their text, and the names of what their facts lead to within two steps."""
        first = self._steps(entities, hidden)
        middle = np.unique(first.indices).astype(np.int64)
        reached = first + first[:, middle] @ self._steps(middle, hidden)
        return self._all_text.counts("words", entities, hidden) + reached @ self._all_names

    def _steps(self, entities: Numbers, hidden: Hidden) -> sparse.csr_array:
        steps = self._outgoing[entities]
        steps.data = (~np.isin(steps.data - 1, hidden.facts)).astype(np.float32)
        steps.eliminate_zeros()
        return steps

    @cached_property
    def _outgoing(self) -> sparse.csr_array:
        """[entities, entities]: one more than the number of a fact that leads from the one to the other."""
        pair = self.values.pair
        ends, count = pair.joint_facts[:, ::2], pair.num_entities
        facts = np.unique(ends[:, 0] * count + ends[:, 1], return_index=True)[1]
        facts = facts[np.bincount(ends[:, 0], minlength=count)[ends[facts, 0]] <= FEW_FACTS]
        return sparse.csr_array((facts + 1, tuple(ends[facts].T)), (count, count))

    @cached_property
    def _all_names(self) -> sparse.csr_array:
        owners, values = self.names.owners, self.values
        return values.membership(values.name_rows, owners, values.pair.num_entities) @ values.bags.words


class WordForms:
    """One view of which words may stand for each other."""

    def __init__(self, lexicon: Lexicon, alike: sparse.csr_array) -> None:
        """alike: [words, words]"""
        self.lexicon, self._alike = lexicon, alike
        count = len(lexicon.initials)
        initials = sparse.csr_array(
            (np.ones(count, np.float32), (np.arange(count), lexicon.initials)), alike.shape
        )
        self._reach = (lexicon.words @ (alike + initials)).sorted_indices()

    def reach_of(self, words: sparse.csr_array) -> sparse.csr_array:
        """[texts, words]: the words that each text has in any form."""
        return (words @ self._alike).sorted_indices()

    def lacking(self, names: Numbers) -> tuple[Numbers, Numbers, Flags]:
        """Every word of the first name of each pair: its pair, the word, and whether the second lacks it."""
        words = self.lexicon.words
        pair, place = ranges(words.indptr[names[:, 0]], np.diff(words.indptr)[names[:, 0]])
        word, second = words.indices[place].astype(np.int64), names[pair, 1]
        is_lacking = cells(self._reach, second, word) == 0
        initials = self.lexicon.initials[word[is_lacking]]
        # An initial that both names have is spoken for.
        has_initial = [cells(words, names[pair[is_lacking], side], initials) > 0 for side in (0, 1)]
        is_lacking[is_lacking] = has_initial[0] | ~has_initial[1]
        return pair, word, is_lacking

    def with_swaps(self, names: Numbers) -> "WordForms":
        """Add two words, such as "kidney" and "renal", if they are all that several true pairs differ in."""
        only = np.full((2, len(names)), -1)
        for side, (pair, word, is_lacking) in enumerate(map(self.lacking, (names, names[:, ::-1]))):
            is_only = is_lacking & (np.bincount(pair, is_lacking)[pair] == 1) & ~self.lexicon.is_number[word]
            only[side, pair[is_only]] = word[is_only]
        swapped = only[:, (only >= 0).all(axis=0)]
        counts = sparse.csr_array((np.ones(swapped.shape[1], np.float32), tuple(swapped)), self._alike.shape)
        return WordForms(self.lexicon, self._alike + (counts + counts.T >= MIN_SWAPS).astype(np.float32))


def cells(table: sparse.csr_array, rows: Numbers, columns: Numbers) -> np.ndarray:
    return np.asarray(table[rows, columns]) if len(rows) else np.zeros(0)


def _spelt_alike(vocabulary: list[str], used: np.ndarray) -> sparse.csr_array:
    """[words, words]: other spellings and endings, such as "grey" and "gray", or "larynx" and "laryngeal"."""
    used = used[[len(vocabulary[at]) >= MIN_LETTERS and vocabulary[at].isalpha() for at in used]]
    words = np.array(vocabulary, object)[used]
    trigrams = unit_rows(trigrams_of(words))
    near = sharing_terms(trigrams, trigrams, FORMS_TRIED)[0]
    stem, ratio = (process.cpdist(*words[near.T], scorer=each) for each in (Prefix.similarity, fuzz.ratio))
    near = near[np.any([(stem >= letters) & (ratio >= percent) for letters, percent in FORMS], axis=0)]
    table = sparse.csr_array((np.ones(len(near), np.float32), tuple(used[near.T])), (len(vocabulary),) * 2)
    return table + table.T
