"""What the ranker knows about each word and each sentence of a document."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from textmill.models.extractive.document import Document, Floats, Integers
from textmill.models.extractive.methods import textrank, tfidf

BUCKETS = 2**20  # words and phrases are hashed, so there is no vocabulary to keep
_STEM = 6  # letters; a crude stem, but one for every language
_PRIOR_DOCUMENTS = 8  # a word's own record counts for half once it was seen this often
_MIXER = 0x9E3779B1
_OPENING = 3  # words


@lru_cache(maxsize=200_000)
def bucket(word: str) -> int:
    return zlib.crc32(word[:_STEM].encode()) % BUCKETS


@dataclass(frozen=True)
class WordRecord:
    """In how many training documents each word stood, and how many of their summaries kept it."""

    seen: Floats  # (BUCKETS,)
    kept: Floats  # (BUCKETS,)
    documents: float
    kept_share: float


class Features:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._tokens = np.fromiter(map(bucket, chain(*document.words)), np.intp)
        self._sentence = np.arange(len(document)).repeat(document.lengths)  # of each token
        self.words, first, word, self._times = np.unique(
            self._tokens, return_index=True, return_inverse=True, return_counts=True
        )
        self._first_sentence = self._sentence[first]  # of each word
        cells = np.sort(self._sentence * len(self.words) + word)
        cells = cells[np.diff(cells, prepend=-1) > 0]
        self._cell_sentence, self._cell_word = np.divmod(cells, len(self.words))

    def of_words(self, record: WordRecord, own: Floats | None = None) -> Floats:
        """(words, features). A training document gives the words that its `own` summary kept."""
        seen, kept = record.seen[self.words], record.kept[self.words]
        if own is not None:
            seen, kept = seen - 1, kept - own  # or the record would give the answer away
        share = (kept + _PRIOR_DOCUMENTS * record.kept_share) / (seen + _PRIOR_DOCUMENTS)
        odds = np.log(share / (1 - share))
        rarity = np.log((record.documents + 1) / (seen + 1))
        often, first = np.log(self._times), self._first_sentence
        late = np.log1p(first)
        columns = [
            *(often, np.log(np.bincount(self._cell_word)), self._times == 1),
            *(late, first == 0, first / len(self.document)),
            *(odds, odds * often, rarity, rarity * often, rarity * late, rarity**2),
            np.full(len(first), np.log(len(self._tokens))),
            np.ones(len(first)),
        ]
        return np.array(columns, dtype=np.float64).T

    def of_sentences(self, word_logits: Floats, reference_words: float) -> Floats:
        """(sentences, features), given the log odds that a summary keeps each word."""
        document = self.document
        lengths, place = document.lengths, np.arange(len(document))
        chances = 0.5 + 0.5 * np.tanh(word_logits / 2)
        expected = np.bincount(self._cell_sentence, chances[self._cell_word])
        f_score = 2 * expected / (lengths + reference_words)
        central, rank = tfidf(document), textrank(document)
        new_words = np.bincount(self._first_sentence, minlength=len(document))
        depth = place / len(document)
        quotes, commas, brackets, names = np.array(list(map(_marks, document.sentences))).T
        columns = [
            *(f_score, f_score / max(f_score.max(), 1e-9), expected / lengths),
            *(lengths, np.log(lengths), np.log(lengths) ** 2),
            *(place == 0, place == 1, place == 2, place == place[-1]),
            *(np.log1p(place), depth, depth**2),
            *(central, central / max(central.max(), 1e-9), rank / rank.mean()),
            new_words / np.bincount(self._cell_sentence),
            *(quotes, commas, brackets, names / lengths),
        ]
        return np.array(columns, dtype=np.float64).T

    def phrases(self) -> tuple[Integers, Integers, Floats]:
        """A sparse table of sentences by hashed phrases: its rows, its columns and its values."""
        tokens, sentence, lengths = self._tokens, self._sentence, self.document.lengths
        ends = lengths.cumsum()
        offset = np.arange(len(tokens)) - (ends - lengths)[sentence]
        pairs = np.where(offset > 0, np.roll(tokens, 1), -1) * _MIXER + tokens
        opens_next = (offset < _OPENING) & (sentence > 0)
        groups = [
            (self._cell_sentence, self.words[self._cell_word]),
            (self._first_sentence, self.words),  # the first "we" of an abstract is a cue
            (sentence, pairs),
            (sentence[offset == 1], pairs[offset == 1]),
            (sentence[ends - 1], tokens[ends - 1]),
            (sentence[opens_next] - 1, tokens[opens_next]),
        ]
        rows = np.concatenate([rows for rows, _ in groups])
        columns = np.concatenate([keys + 7919 * n for n, (_, keys) in enumerate(groups)]) % BUCKETS
        return rows, columns, np.bincount(rows)[rows] ** -0.5


def _marks(sentence: str) -> tuple[bool, int, bool, int]:
    """Whether it quotes, its commas, whether it has brackets, and its capitalised words."""
    quotes = any(map(sentence.__contains__, '"“”«「'))
    return quotes, sentence.count(","), "(" in sentence, sum(map(str.istitle, sentence.split()[1:]))
