"""The settings that `init` chooses from the data.

What a network can learn grows with the target tokens that it is shown, so nearly everything is a
power of their number, scaled from one tuned point: 10,000 short sentences.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from textmill.machine import usable_cores
from textmill.models.transformer.cost import Workload

if TYPE_CHECKING:
    from textmill.data.profile import Profile, SideProfile
    from textmill.settings import Task

_TUNED_TARGET_TOKENS = 60_000
_CHARACTERS_A_TOKEN = 3.5
_LEAST_SHARD = 250  # tokens; a smaller one spends its time between operations
_LARGE_SCRIPTS = ("Han", "Hangul", "Hiragana", "Katakana")  # a piece for each common character


class _Size(NamedTuple):
    width: int
    encoder_layers: int
    dropout: float
    token_dropout: float
    weight_decay: float
    learning_rate: float
    label_smoothing: float = 0.1


# By the most target tokens that each suits.
_SIZES = {
    6_000: _Size(96, 2, 0.3, 0.1, 1.0, 8e-3, 0.3),
    20_000: _Size(96, 2, 0.2, 0.1, 0.6, 8e-3, 0.25),
    300_000: _Size(128, 2, 0.1, 0.1, 0.4, 8e-3),
    3_000_000: _Size(192, 3, 0.08, 0.05, 0.2, 5e-3),
    float("inf"): _Size(256, 4, 0.0, 0.0, 0.03, 3e-3),
}


def suggested_settings(task: Task, profile: Profile) -> dict[str, Any]:
    source, target = profile.source, profile.target or profile.source
    source_limit, target_limit = _limit(source), _limit(target)
    target_tokens = min(_mean_tokens(target), target_limit)
    if task == "summarize":
        # A small network gains little from reading far past the start, and pays for every token.
        source_limit = min(source_limit, int(_between(96, 7 * target_tokens, 384)))
    widest = max(min(_mean_tokens(source), source_limit), target_tokens)

    rows = max(profile.rows, 1)
    scale = rows * target_tokens / _TUNED_TARGET_TOKENS
    size = next(size for most, size in _SIZES.items() if rows * target_tokens <= most)
    vocabulary = _between(600, 2000 * scale**0.35, 16_000)
    vocabulary += 2000 * sum(side.script in _LARGE_SCRIPTS for side in (source, target))
    batch_tokens = _between(200, 800 * scale**0.35 * widest / target_tokens, 4000)
    # Most of a summary cannot be foretold, so more passes only memorize it. The fewer summaries
    # there are, the more the network must learn from the sources alone.
    copy_share = 0.0 if task == "translate" else min(0.8, 1.2 * scale**-0.5)
    passes = 25 * scale**-0.3 if task == "translate" else 6 * scale**-0.15
    epochs = _between(1, passes / (1 - copy_share), 40)
    steps = epochs * max(1, rows * widest / batch_tokens)

    chosen = {
        "tokenize.vocabulary": int(round(vocabulary, -2)),
        "tokenize.source_tokens": source_limit,
        "tokenize.target_tokens": target_limit,
        "train.epochs": round(epochs),
        "train.batch_tokens": int(round(batch_tokens, -2)),
        "train.shards": int(_between(1, batch_tokens // _LEAST_SHARD, min(usable_cores(), 16))),
        "train.warmup_steps": round(min(100, steps / 10)),
        "train.feed_forward": 2 * size.width,
        **{f"train.{name}": value for name, value in size._asdict().items()},
    }
    if task == "summarize":
        chosen |= {
            "tokenize.fold_case": True,
            "train.copy_share": round(copy_share, 2),
            "train.decay_share": round(min(0.6, 1 - copy_share), 2),
            "train.weight_decay": size.weight_decay / 2,
            "train.learning_rate": size.learning_rate / 2,
            "decode.beam": int(_between(8, 600 / target_tokens, 64)),
            "decode.consensus": True,
            "decode.no_repeat_ngram": 2 if target_tokens < 20 else 3,
        }
    return chosen


def workload(profile: Profile) -> Workload:
    sides = (profile.source, profile.target or profile.source)
    return Workload(max(profile.rows, 1), *map(_mean_tokens, sides))


def _mean_tokens(side: SideProfile) -> float:
    return max(side.mean_words, side.mean_characters / _CHARACTERS_A_TOKEN) + 2


def _limit(side: SideProfile) -> int:
    """Room for twice the length that 99 texts in 100 stay under."""
    tokens = _mean_tokens(side) * side.p99_words / max(side.mean_words, 1)
    return int(_between(32, 2 * tokens, 512))


def _between(least: float, value: float, most: float) -> float:
    return max(least, min(value, most))
