"""Eole on Multi30k, German to English, with the settings that served it best on validation rows.

It is given text that is already cut into subwords, so its times leave that work out.
"""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import sentencepiece
from harness import Measured, data_folder, measure, peer_python


@dataclass(frozen=True)
class Eole:
    folder: Path
    vocabulary: int = 3000
    width: int = 128
    encoder_layers: int = 3
    decoder_layers: int = 2
    batch_tokens: int = 1500
    steps: int = 1650
    learning_rate: float = 2e-3
    dropout: float = 0.0

    def train(self) -> Measured:
        self._prepare()
        config = self.folder / "train.yaml"
        config.write_text(json.dumps(self._configuration()))
        return self._run("train", "--config", config)

    def predict(
        self, source: Path, beam: int, precision: str = "fp32"
    ) -> tuple[Measured, list[str]]:
        pieces, output = self._encode(source), self.folder / "output.txt"
        config = {
            "model_path": str(self.folder / "model"),
            **{"src": str(pieces), "output": str(output), "compute_dtype": precision},
            **{"beam_size": beam, "batch_size": 4096, "batch_type": "tokens", "max_length": 100},
            "self_attn_backend": "pytorch",
        }
        (self.folder / "predict.yaml").write_text(json.dumps(config))
        run = self._run("predict", "--config", self.folder / "predict.yaml")
        lines = output.read_text(encoding="utf-8").splitlines()
        return run, self._subwords().decode([line.split() for line in lines])

    def _run(self, *arguments: object) -> Measured:
        python = peer_python("eole", "torch==2.13.0", "eole==0.6.4", "aiohttp")
        return measure(python.with_name("eole"), *arguments, cwd=self.folder)

    def _subwords(self) -> sentencepiece.SentencePieceProcessor:
        return sentencepiece.SentencePieceProcessor(str(self.folder / "subwords.model"))

    def _encode(self, file: Path) -> Path:
        lines = file.read_text(encoding="utf-8").splitlines()
        rows = self._subwords().encode(lines, out_type=str)
        text = "".join(" ".join(row) + "\n" for row in rows)
        (self.folder / file.name).write_text(text, encoding="utf-8")
        return self.folder / file.name

    def _prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        files = [data_folder() / "multi30k" / f"train.{side}" for side in ("de", "en")]
        sentencepiece.SentencePieceTrainer.train(
            input=list(map(str, files)),
            model_prefix=str(self.folder / "subwords"),
            model_type="bpe",
            vocab_size=self.vocabulary,
            character_coverage=1.0,
            minloglevel=2,
        )
        counts = Counter(" ".join(self._encode(file).read_text("utf-8") for file in files).split())
        lines = (f"{piece}\t{count}\n" for piece, count in counts.most_common())
        (self.folder / "vocabulary.txt").write_text("".join(lines), encoding="utf-8")

    def _configuration(self) -> dict[str, object]:
        # Eole cannot load a model whose rotary settings are all the defaults.
        rotary = {"rope_config": {"rotary_theta": 1000}}
        model = {
            "architecture": "transformer",
            **{"hidden_size": self.width, "heads": 4, "transformer_ff": 2 * self.width},
            **{"share_embeddings": True, "share_decoder_embeddings": True},
            **rotary,
            "encoder": {"layers": self.encoder_layers, **rotary},
            "decoder": {"layers": self.decoder_layers, **rotary},
            "embeddings": {"word_vec_size": self.width, "position_encoding_type": "Rotary"},
        }
        training = {
            "model_path": "model",
            **{"train_steps": self.steps, "save_checkpoint_steps": self.steps},
            **{"batch_type": "tokens", "batch_size": self.batch_tokens, "normalization": "tokens"},
            **{"bucket_size": 29_000, "num_workers": 0},
            **{"optim": "adam", "adam_beta2": 0.98, "learning_rate": self.learning_rate},
            **{"decay_method": "cosine", "warmup_steps": self.steps // 10, "max_grad_norm": 1},
            **{"dropout": [self.dropout], "attention_dropout": [0.0], "label_smoothing": 0.1},
            **{"param_init_method": "xavier_uniform", "compute_dtype": "bf16"},
            **{"self_attn_backend": "pytorch", "log_attention_entropy": False},
        }
        return {
            **{"src_vocab": "vocabulary.txt", "share_vocab": True, "seed": 1, "report_every": 100},
            "data": {"corpus": {"path_src": "train.de", "path_tgt": "train.en"}},
            "model": model,
            "training": training,
        }
