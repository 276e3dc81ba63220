"""The words that ROUGE counts, and how many of them two texts share."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from textmill.text.words import words


def rouge_words(text: str, stem: bool = True) -> list[str]:
    """What rouge-score makes of English, while letters of every other script are kept."""
    found = words(text.replace("'", " ").replace("’", " "))
    return list(map(_stemmer(), found)) if stem else found


def ngram_counts(tokens: Sequence[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))


def shared_ngrams(output: Counter[tuple[str, ...]], reference: Counter[tuple[str, ...]]) -> int:
    return sum(min(output[gram], reference[gram]) for gram in output.keys() & reference.keys())


def f_score(shared: int, output_length: int, reference_length: int) -> float:
    return 2 * shared / (output_length + reference_length) if shared else 0.0


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    porter = PorterStemmer()

    @lru_cache(maxsize=200_000)
    def stem(word: str) -> str:
        return str(porter.stem(word)) if len(word) > 3 and word.isascii() else word

    return stem
