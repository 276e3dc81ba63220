"""Whether a pipeline's latest model replaces its champion."""

import json
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from mlflow.entities import Run
from safetensors.numpy import load_file

from textmill.data.splits import Example, Splits
from textmill.errors import UserError
from textmill.evaluation.judge import Judge, ScoredRows, read_predictions
from textmill.evaluation.verdict import Verdict, against_baselines, against_champion
from textmill.files import digest, read_json, write_json
from textmill.models.model import open_model
from textmill.project.pipeline import Pipeline
from textmill.tracking.record import METRIC, WEIGHTS, record
from textmill.tracking.registry import Registry, decoding_of
from textmill.tracking.store import Store

VERDICT = "textmill.verdict"
RIVAL = "textmill.rival"  # the id of the champion's run that this one was set against
_JUDGED = "textmill.judged"  # the digest of the champion and the settings that gave the verdict


@dataclass(frozen=True)
class Outcome:
    """A row of the table that `retrain` ends with."""

    pipeline: str
    run: str
    run_id: str
    metric: str
    score: float
    baselines: dict[str, float]
    champion: float | None  # its score on the rows that both were judged on
    verdict: str  # promoted, refused or unchanged
    sentence: str


def gate(store: Store, pipeline: Pipeline) -> Outcome:
    run = record(store, pipeline.name)
    registry = Registry(store, pipeline.name)
    champion = registry.champion_run()
    metric, metrics = run.data.tags[METRIC], read_json(store.artifact(run, "metrics.json"))
    outcome = Outcome(
        pipeline=pipeline.name,
        run=run.info.run_name,
        run_id=run.info.run_id,
        metric=metric,
        score=metrics[metric],
        baselines={name: scores[metric] for name, scores in metrics["baselines"].items()},
        champion=None,
        verdict="refused",
        sentence="",
    )
    if champion and _identity(champion) == _identity(run):
        outcome = replace(outcome, champion=outcome.score, verdict="unchanged")
        sentence = "This model is the champion already."
    else:
        sentence = _objection(registry, pipeline, run, champion)
    if sentence:
        if VERDICT not in run.data.tags:
            store.set_tags(run, {VERDICT: sentence})
        return replace(outcome, sentence=sentence)

    question = digest(_run_id(champion), pipeline.gate.model_dump_json())
    if run.data.tags.get(_JUDGED) == question:
        verdict = Verdict(**read_json(store.artifact(run, "gate/verdict.json")))
    else:
        verdict = _judge(store, pipeline, run, champion)
        store.set_tags(
            run, {VERDICT: verdict.sentence, RIVAL: _run_id(champion), _JUDGED: question}
        )
    if verdict.promote:
        # Decoding the champion takes a while, and on a server others may promote meanwhile.
        if _run_id(registry.champion_run()) != _run_id(champion):
            return gate(store, pipeline)
        registry.promote(run, "promoted by the gate", verdict.sentence)
    return replace(
        outcome,
        champion=verdict.rival if champion else None,
        verdict="promoted" if verdict.promote else "refused",
        sentence=verdict.sentence,
    )


def _run_id(run: Run | None) -> str:
    return run.info.run_id if run else ""


def _identity(run: Run) -> tuple[object, ...]:
    return run.data.tags[WEIGHTS], decoding_of(run)


def _objection(registry: Registry, pipeline: Pipeline, run: Run, champion: Run | None) -> str:
    by_hand = f"`textmill promote {pipeline.name}` makes it the champion all the same."
    if registry.was_rolled_back(run):
        return f"Not promoted: this model was rolled back. {by_hand}"
    if pipeline.heading.score_on != "test":
        return f"Not promoted: `score_on` is not test, and the gate needs test rows. {by_hand}"
    if champion and champion.data.params["task"] != pipeline.task:
        return f"Not promoted: the champion has another task. {by_hand}"
    return ""


def _judge(store: Store, pipeline: Pipeline, run: Run, champion: Run | None) -> Verdict:
    artifacts, judge = store.project.artifacts(pipeline.name), pipeline.judge
    examples = Splits(artifacts.splits).examples("test")
    counts = load_file(artifacts.counts)
    texts = [row.output for row in read_predictions(artifacts.outputs)]
    candidate = ScoredRows(counts.pop("model"), None if pipeline.task == "embed" else texts)
    # A `dvc repro` does not heed the project's lock, and may have replaced what was just read.
    if record(store, pipeline.name).info.run_id != run.info.run_id:
        raise UserError(f"artifacts/{pipeline.name} changed during the gate. Run it again.")

    rows: list[dict[str, Any]] = []
    if champion is None:
        verdict = against_baselines(judge, candidate, counts, examples, pipeline.gate)
    else:
        kept = unseen_rows(store, [champion, run], examples)
        examples = [examples[row] for row in kept]
        if candidate.outputs is not None:
            candidate = ScoredRows(candidate.counts[kept], [candidate.outputs[row] for row in kept])
        elif 0 < len(kept) < len(candidate.counts):
            # The questions put to word vectors depend on which rows are scored together.
            candidate = judge.score_rows(open_model(store.artifact(run, "model")), examples)
        model = open_model(store.artifact(champion, "model"))
        rival = judge.score_rows(model, examples) if examples else candidate
        verdict = against_champion(judge, candidate, rival, examples, pipeline.gate)
        rows = _side_by_side(judge, examples, candidate, rival)

    with tempfile.TemporaryDirectory() as scratch:
        write_json(Path(scratch) / "verdict.json", asdict(verdict))
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (Path(scratch) / "rows.jsonl").write_text(lines, encoding="utf-8")
        store.client.log_artifacts(run.info.run_id, scratch, "gate")
    return verdict


def unseen_rows(store: Store, runs: list[Run], examples: list[Example]) -> list[int]:
    """The places of the examples that none of these runs trained or stopped on."""
    keys = np.array([example.key for example in examples], dtype=np.int64)
    seen = np.zeros(len(keys), dtype=bool)
    for run in runs:
        seen |= np.isin(keys, np.load(store.artifact(run, "data/seen.npy")))
    return np.flatnonzero(~seen).tolist()


def _side_by_side(
    judge: Judge[Any], examples: list[Example], candidate: ScoredRows, rival: ScoredRows
) -> list[dict[str, Any]]:
    if candidate.outputs is None or rival.outputs is None:
        return []
    return [
        {
            "source": example.source,
            "references": example.references,
            "output": candidate.outputs[row],
            "score": judge.reduce(candidate.counts[row]),
            "champion_output": rival.outputs[row],
            "champion_score": judge.reduce(rival.counts[row]),
        }
        for row, example in enumerate(examples)
    ]
