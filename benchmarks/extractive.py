"""Extractive summaries beside sumy's: python benchmarks/extractive.py [quality] [speed]"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from harness import TEXTMILL, data_folder, measure, peer_python
from tabulate import tabulate

import textmill
from textmill.data.splits import Example
from textmill.evaluation.settings import SummarySettings
from textmill.evaluation.significance import paired_bootstrap
from textmill.evaluation.summaries import SummaryJudge
from textmill.models.extractive.methods import METHODS
from textmill.models.kinds import find_kind
from textmill.models.model import Model, open_model
from textmill.text.clean import SENTENCE_END, CleaningRules, clean_text

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.library import train_model, write_splits

# The folder, its validation file, the source and target fields, and the usual count of sentences.
CORPORA = {
    "CNN": ("cnn_dailymail", "validation", "article", "highlights", 3),
    "SciTLDR": ("scitldr", "dev", "source", "target", 1),
}
SUMY_METHODS = ("text-rank", "lex-rank", "luhn")
SUMY_SIDE = Path(__file__).with_name("extractive_sumy.py")
JUDGE = SummaryJudge(SummarySettings(metric="rouge1"))


def read(corpus: str, split: str) -> list[Example]:
    folder, valid, source, target, _ = CORPORA[corpus]
    file = data_folder() / folder / f"{valid if split == 'valid' else split}.jsonl"
    clean = partial(clean_text, rules=CleaningRules())
    examples = []
    for key, row in enumerate(map(json.loads, file.read_bytes().splitlines())):
        text = row[source] if isinstance(row[source], str) else SENTENCE_END.join(row[source])
        references = [row[target]] if isinstance(row[target], str) else row[target]
        examples.append(Example(key, clean(text), tuple(map(clean, references))))
    return examples


def trained(kind: str, corpus: str, scratch: Path) -> Model:
    """With its length chosen on the validation rows."""
    pairs = [
        [(row.source, text) for row in read(corpus, split) for text in row.references]
        for split in ("train", "valid")
    ]
    splits = write_splits(scratch / corpus, *pairs)
    folder, _ = train_model(scratch / corpus / kind, kind, "summarize", splits)
    method = find_kind(kind, "summarize")
    open_length = method.decode_settings()
    folder.write_decoding(method.settle_decoding(folder, open_length, splits, JUDGE.score_outputs))
    return open_model(folder.path)


class Sumy:
    def __init__(self, scratch: Path) -> None:
        self.python = peer_python("sumy", "sumy==0.13.0", "numpy")
        self._file = scratch / "documents.json"
        os.environ["NLTK_DATA"] = str(self.python.parents[1] / "nltk_data")
        punkt = Path(os.environ["NLTK_DATA"]) / "tokenizers" / "punkt_tab" / "english"
        if not punkt.exists():
            self._file.write_text(json.dumps([row.source for row in read("CNN", "train")]))
            measure(self.python, SUMY_SIDE, "train", self._file, punkt)

    def summarize(self, texts: list[str], method: str, sentences: int) -> tuple[list[str], float]:
        documents = [text.split(SENTENCE_END) if SENTENCE_END in text else text for text in texts]
        self._file.write_text(json.dumps(documents))
        run = measure(self.python, SUMY_SIDE, "summarize", self._file, method, sentences)
        result = json.loads(run.output)
        return result["outputs"], result["seconds"]


def quality(scratch: Path) -> None:
    sumy = Sumy(scratch)
    for corpus, (*_, sentences) in CORPORA.items():
        examples = read(corpus, "test")
        texts = [example.source for example in examples]
        outputs = {}
        for method in SUMY_METHODS:
            outputs[f"sumy {method}"] = sumy.summarize(texts, method, sentences)[0]
        for method in METHODS:
            outputs[method] = [
                textmill.summarize(t, method=method, sentences=sentences) for t in texts
            ]
        for kind in ("lead", "ranker"):
            model = trained(kind, corpus, scratch)
            outputs[f"{kind}, tuned to {model.decoding}"] = model.predict(texts)
        rows = [(name, JUDGE.score_outputs(found, examples)) for name, found in outputs.items()]
        print(tabulate(rows, [f"{corpus}, {sentences} sentences", "ROUGE-1"], floatfmt=".2f"))
        lead, ranker = (JUDGE.count_outputs(o, examples) for o in list(outputs.values())[-2:])
        gap = paired_bootstrap(ranker, lead, JUDGE.reduce, level=0.05)
        print(f"ranker less tuned lead: {gap.value:+.2f} ({gap.low:+.2f} to {gap.high:+.2f})\n")


def speed(scratch: Path) -> None:
    sumy = Sumy(scratch)
    texts = [example.source for example in read("CNN", "test")]

    def rate(summarize: Callable[[str], object]) -> float:
        summarize(texts[0])
        start = time.process_time()
        for text in texts:
            summarize(text)
        return len(texts) / (time.process_time() - start)

    peer = len(texts) / sumy.summarize(texts, "text-rank", 3)[1]
    rates = {"sumy text-rank": peer}
    for method in METHODS:
        rates[method] = rate(partial(textmill.summarize, method=method, sentences=3))
    ranker = trained("ranker", "CNN", scratch)
    rates["ranker"] = rate(lambda text: ranker.predict([text]))
    rows = [(name, round(value), value / peer) for name, value in rates.items()]
    print(tabulate(rows, ["CNN articles", "a second", "times sumy"], floatfmt=".1f"), "\n")

    file = scratch / "article.txt"
    file.write_text(texts[0], encoding="utf-8")
    commands = {
        "sumy": (sumy.python.with_name("sumy"), "text-rank", "--length=3", f"--file={file}"),
        "textmill": (TEXTMILL, "summarize", file),
    }
    times = {name: median(measure(*c).seconds for _ in range(3)) for name, c in commands.items()}
    print(tabulate(times.items(), ["Start to exit", "seconds"], floatfmt=".2f"))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["quality", "speed"]:
        with tempfile.TemporaryDirectory() as folder:
            {"quality": quality, "speed": speed}[part](Path(folder))
