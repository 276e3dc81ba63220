"""The stage `clean`: the same cleaning for every model, and a split that added data never moves."""

import hashlib
import itertools
import logging
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from textmill.data.parquet import read_rows, writing_rows
from textmill.data.profile import Profiler
from textmill.data.settings import CleanSettings
from textmill.data.splits import Split, Splits
from textmill.errors import UserError
from textmill.files import write_json
from textmill.settings import Task
from textmill.text.clean import clean_text, has_word, plain

log = logging.getLogger(__name__)

# Plain text is not held out where that would cost the model much of its vocabulary.
_FEW_TEXTS = 100
_LONG_TEXT = 50_000  # characters


@dataclass
class _Outcome:
    rows: dict[Split, int] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)
    given: dict[Split, set[int]] = field(default_factory=dict)  # the keys of the user's own splits
    profiler: Profiler = field(default_factory=Profiler)


def source_key(source: str) -> int:
    return int.from_bytes(hashlib.sha256(plain(source).encode()).digest()[:8], signed=True)


def hashed_split(key: int, valid_share: float, test_share: float) -> Split:
    """The held-out splits grow from opposite ends, so one's share never moves the other's rows."""
    place = key + 2**63
    if place < test_share * 2**64:
        return "test"
    return "valid" if place >= (1 - valid_share) * 2**64 else "train"


def clean(rows: Path, task: Task, settings: CleanSettings, out: Splits) -> None:
    """Write the three splits, summary.json and the training rows' profile.json."""
    outcome = _split(rows, task, settings, out)
    if task == "embed" and sum(outcome.rows.values()) < _FEW_TEXTS:
        nothing_held_out = settings.model_copy(update={"valid_share": 0, "test_share": 0})
        outcome = _split(rows, task, nothing_held_out, out)
    empty = [split for split, count in outcome.rows.items() if not count]
    for split in empty:
        if task != "embed" or split == "train" or split in outcome.given:
            raise _empty(split, outcome)
        log.warning("Too few texts to hold some out: the %s rows are also trained on.", split)
        _copy_training_text(out, split)
    summary = {
        "rows_read": sum(outcome.rows.values()) + outcome.dropped.total(),
        "rows": outcome.rows,
        "rows_dropped": outcome.dropped.total(),
        "dropped": dict(outcome.dropped.most_common()),
        "given": list(outcome.given),
        "copied_from_train": empty,
    }
    write_json(out.folder / "summary.json", summary)
    profile = outcome.profiler.profile(with_target=task != "embed")
    write_json(out.folder / "profile.json", profile.model_dump(mode="json"))
    counts = ", ".join(f"{count:,} {split}" for split, count in outcome.rows.items())
    log.info("Rows: %s%s.", counts, _dropped(outcome))


def _split(rows: Path, task: Task, settings: CleanSettings, out: Splits) -> _Outcome:
    outcome, rules = _Outcome(), settings.rules
    given, seen = outcome.given, set[int]()
    with ExitStack() as stack:
        writers = {
            split: stack.enter_context(writing_rows(out.path(split), "key", "int64"))
            for split in get_args(Split)
        }
        for source, target, origin in read_rows(rows):  # given splits come first
            source, target = clean_text(source, rules), target and clean_text(target, rules)
            if origin != "train" and origin not in given:
                given[origin] = set()
            if not has_word(source) or not (task == "embed" or has_word(target)):
                outcome.dropped["no word after cleaning"] += 1
                continue
            key = source_key(source)
            if origin != "train":
                given[origin].add(key)
            elif given and (match := next((s for s in given if key in given[s]), None)):
                outcome.dropped[f"in the given {match} set"] += 1
                continue
            if settings.drop_duplicates:
                if (row := hash((origin, source, target))) in seen:
                    outcome.dropped["duplicate"] += 1
                    continue
                seen.add(row)
            split = origin
            if origin == "train" and not (task == "embed" and len(source) > _LONG_TEXT):
                hashed = hashed_split(key, settings.valid_share, settings.test_share)
                split = "train" if hashed in given else hashed
            writers[split].add(source, target, key)
            if split == "train":
                outcome.profiler.add(source, target)
    outcome.rows = {split: writer.rows for split, writer in writers.items()}
    return outcome


def _copy_training_text(out: Splits, split: Split) -> None:
    with writing_rows(out.path(split), "key", "int64") as writer:
        for source, target, key in itertools.islice(read_rows(out.path("train")), _FEW_TEXTS):
            writer.add(source[:_LONG_TEXT], target, key)


def _dropped(outcome: _Outcome) -> str:
    return "".join(f"; {count:,} dropped: {why}" for why, count in outcome.dropped.items())


def _empty(split: Split, outcome: _Outcome) -> UserError:
    if split in outcome.given:
        advice = f"Put rows with words into {split}/ in the data folder."
    elif split == "train":
        advice = "Add data that is not in valid/ or test/, or lower the shares under clean."
    else:
        advice = (
            f"Add data, raise clean.{split}_share, or put a file into {split}/ in the data folder."
        )
    kept = sum(outcome.rows.values())
    return UserError(
        f"The {split} set is empty ({kept:,} rows in all{_dropped(outcome)}). {advice}"
    )
