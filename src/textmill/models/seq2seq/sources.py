"""What the training sources were like, so that later texts can be given the same shape."""

from collections import Counter
from typing import Any

from textmill.data.splits import Splits
from textmill.text.sentences import split_sentences
from textmill.text.stopwords import detect_language

_SAMPLE_ROWS = 500
_NEARLY_ALL = 0.9


def source_language(splits: Splits) -> str | None:
    return _language(_sample(splits))


def describe_sources(splits: Splits) -> dict[str, Any]:
    sample = _sample(splits)
    language = _language(sample) or "en"
    single = sum(len(split_sentences(text, language)) == 1 for text in sample)
    return {"source_language": language, "single_sentences": single >= _NEARLY_ALL * len(sample)}


def _sample(splits: Splits) -> list[str]:
    """The rows with the least keys. A key is a hash, so they come from all over the file."""
    import pandas as pd

    least = [rows.nsmallest(_SAMPLE_ROWS, "key") for rows in splits.batches("train")]
    return pd.concat(least).nsmallest(_SAMPLE_ROWS, "key")["source"].tolist() if least else []


def _language(texts: list[str]) -> str | None:
    # Ten at a time, as one short text may hold too few stop words to tell.
    groups = (" ".join(texts[start : start + 10]) for start in range(0, len(texts), 10))
    votes = Counter(map(detect_language, groups))
    return max(votes, key=votes.__getitem__, default=None)
