"""sumy's side of extractive.py, run in sumy's own environment.

NLTK's trained sentence model is a download that a package index does not offer. `train` fits the
same Punkt algorithm to the benchmark's training texts and saves it where NLTK looks, so sumy runs
unchanged. Training is not timed.
"""

import json
import sys
import time
from pathlib import Path

from nltk.tokenize.punkt import PunktTrainer, save_punkt_params
from sumy.__main__ import AVAILABLE_METHODS, build_summarizer
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.utils import get_stop_words


def train(texts_file: str, folder: str) -> None:
    trainer = PunktTrainer("\n\n".join(json.loads(Path(texts_file).read_bytes())))
    Path(folder).parent.mkdir(parents=True, exist_ok=True)
    save_punkt_params(trainer.get_params(), folder)


def summarize(documents_file: str, method: str, sentences: str) -> None:
    """A document is a text, or a list of sentences."""
    documents = json.loads(Path(documents_file).read_bytes())
    tokenizer = Tokenizer("english")
    summarizer = build_summarizer(
        AVAILABLE_METHODS[method], get_stop_words("english"), Stemmer("english"), None
    )

    def summary(source: str | list[str]) -> str:
        if isinstance(source, str):
            document = PlaintextParser.from_string(source, tokenizer).document
        else:
            document = ObjectDocumentModel([Paragraph([Sentence(s, tokenizer) for s in source])])
        return "\n".join(map(str, summarizer(document, int(sentences))))

    summary(documents[0])
    start = time.process_time()
    outputs = list(map(summary, documents))
    print(json.dumps({"seconds": time.process_time() - start, "outputs": outputs}))


if __name__ == "__main__":
    {"train": train, "summarize": summarize}[sys.argv[1]](*sys.argv[2:])
