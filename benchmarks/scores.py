"""The cost of scoring: ROUGE beside rouge-score's, and the nearest-neighbour baseline."""

import json
import sys
import tempfile
import time
from pathlib import Path

from harness import data_folder
from rouge_score.rouge_scorer import RougeScorer

from textmill.evaluation.neighbours import nearest_targets
from textmill.evaluation.settings import SummarySettings
from textmill.evaluation.summaries import SummaryJudge
from textmill.text.sentences import split_sentences

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.library import write_splits


def rouge() -> None:
    lines = (data_folder() / "cnn_dailymail" / "test.jsonl").read_bytes().splitlines()
    rows = list(map(json.loads, lines))
    outputs = ["\n".join(split_sentences(row["article"])[:3]) for row in rows]
    references = [(row["highlights"],) for row in rows]
    metrics = SummaryJudge(SummarySettings()).metrics(references)
    peer = RougeScorer(list(metrics), use_stemmer=True)

    start = time.process_time()
    ours = {name: m.reduce(m.count(outputs, references).sum(0)) for name, m in metrics.items()}
    middle = time.process_time()
    theirs = list(map(peer.score_multi, references, outputs))
    print(f"textmill {middle - start:.2f} s, rouge-score {time.process_time() - middle:.2f} s")
    for name, score in ours.items():
        peer_score = 100 * sum(row[name].fmeasure for row in theirs) / len(rows)
        print(f"{name}: textmill {score:.2f}, rouge-score {peer_score:.2f}")


def nearest_neighbour(scratch: Path) -> None:
    lines = (data_folder() / "tatoeba" / "deu.txt").read_text(encoding="utf-8").splitlines()
    pairs = [tuple(line.split("\t")[1::-1]) for line in lines]
    queries = dict.fromkeys(german for german, _ in pairs[::85])
    train = [pair for pair in pairs if pair[0] not in queries]
    splits = write_splits(scratch, train, train[:1], train[:1])
    start = time.process_time()
    nearest_targets(list(queries), splits)
    seconds = time.process_time() - start
    print(f"nearest neighbour: {len(queries)} queries in {len(train)} rows, {seconds:.1f} s")


if __name__ == "__main__":
    rouge()
    with tempfile.TemporaryDirectory() as folder:
        nearest_neighbour(Path(folder))
