"""The peer's side of bart.py: an action's name and a JSON file of arguments in, JSON out."""

import itertools
import json
import sys
import tempfile
import time
from pathlib import Path

import torch
import transformers

transformers.logging.set_verbosity_error()


def load(name, **config):
    model = transformers.BartForConditionalGeneration.from_pretrained(name, **config)
    return transformers.AutoTokenizer.from_pretrained(name), model


def summarize(name, batches, together=1, **generation):
    tokenizer, model = load(name)
    outputs, seconds = [], []
    for texts in batches:
        start, summaries, by_length = time.perf_counter(), {}, sorted(texts, key=len)
        for first in range(0, len(texts), together):
            group = by_length[first : first + together]
            ids = model.generate(
                **tokenizer(group, return_tensors="pt", padding=True), **generation
            )
            summaries.update(zip(group, tokenizer.batch_decode(ids, True), strict=True))
        seconds.append(time.perf_counter() - start)
        outputs += [summaries[text] for text in texts]
    return {"outputs": outputs, "seconds": seconds}


def encode(tokenizer, pairs):
    return [
        {
            **tokenizer(source, truncation=True, max_length=512),
            "labels": tokenizer(target, truncation=True, max_length=127).input_ids,
        }
        for source, target in pairs
    ]


def loss(name, pairs):
    tokenizer, model = load(name)
    batch = transformers.DataCollatorForSeq2Seq(tokenizer)(encode(tokenizer, pairs))
    with torch.no_grad():
        return {"loss": model(**batch).loss.item()}


def train(name, pairs, precision):
    # textmill drops nothing inside attention or the feed-forward block, so neither does the peer.
    tokenizer, model = load(name, attention_dropout=0.0, activation_dropout=0.0)
    times = [time.perf_counter()]

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            times.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=4,
            gradient_accumulation_steps=2,
            train_sampling_strategy="group_by_length",
            weight_decay=0.01,
            bf16=precision == "bfloat16",
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
        )
        collator = transformers.DataCollatorForSeq2Seq(tokenizer)
        rows = encode(tokenizer, pairs)
        transformers.Trainer(model, arguments, collator, rows, callbacks=[Clock()]).train()
    return {"seconds": [end - start for start, end in itertools.pairwise(times)]}


if __name__ == "__main__":
    action = {"summarize": summarize, "loss": loss, "train": train}[sys.argv[1]]
    print(json.dumps(action(**json.loads(Path(sys.argv[2]).read_text()))))
