"""Reading a Hugging Face BART folder: its sizes, its generation settings and its weights."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ml_dtypes  # noqa: F401  (lets NumPy read weights stored as bfloat16)
import numpy as np
from safetensors import SafetensorError, safe_open

from textmill.errors import UserError
from textmill.files import read_json
from textmill.models.bart.settings import Generation
from textmill.models.bart.tokenizer import BEGIN, END, FILE, UNKNOWN, BartTokenizer
from textmill.models.transformer.architecture import EMBEDDING, SIDES, Architecture

if TYPE_CHECKING:
    from textmill.training.checkpoints import Arrays

_CLASSES = {"BartForConditionalGeneration", "BartModel"}
_POSITION_OFFSET = 2  # BART never uses the first rows of its position tables

# Our part of a layer: theirs, in the order in which they are fused.
_LAYER_PARTS = {
    "self_attention.linear_0": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_attention.linear_1": ("self_attn.out_proj",),
    "self_attention.layer_norm": ("self_attn_layer_norm",),
    "attention.linear_0": ("encoder_attn.q_proj",),
    "attention.linear_1": ("encoder_attn.k_proj", "encoder_attn.v_proj"),
    "attention.linear_2": ("encoder_attn.out_proj",),
    "attention.layer_norm": ("encoder_attn_layer_norm",),
    "ffn.linear_0": ("fc1",),
    "ffn.linear_1": ("fc2",),
    "ffn.layer_norm": ("final_layer_norm",),
}
_ENDINGS = {"weight": "weight", "bias": "bias", "gamma": "weight", "beta": "bias"}
# A checkpoint keeps its tied table under any of these names.
_EMBEDDINGS = (
    "shared.weight",
    *(f"{side}.embed_tokens.weight" for side in SIDES),
    "lm_head.weight",
)

# Our generation setting: theirs.
_GENERATION = {
    "beam": "num_beams",
    "length_penalty": "length_penalty",
    "no_repeat_ngram": "no_repeat_ngram_size",
    "min_length": "min_length",
    "max_length": "max_length",
}


@dataclass(frozen=True)
class Checkpoint:
    name: str  # as the user gave it, for messages
    folder: Path

    @cached_property
    def architecture(self) -> Architecture:
        """Needs only `config.json`, so a model is refused before its weights are fetched."""
        config = self._json("config.json")
        classes = config.get("architectures") or []
        if config.get("model_type") != "bart" or not _CLASSES.issuperset(classes):
            found = ", ".join(classes) or config.get("model_type", "an unnamed architecture")
            raise UserError(
                f"{self.name} is {found}, which is not supported. Choose a BART that generates "
                "text, such as facebook/bart-large-cnn."
            )
        try:
            supported = {
                "activation_function": ("gelu", "relu"),
                "decoder_attention_heads": (config["encoder_attention_heads"],),
                "decoder_ffn_dim": (config["encoder_ffn_dim"],),
                "tie_word_embeddings": (True,),
                "bos_token_id": (BEGIN,),
                "eos_token_id": (END,),
            }
            for key, values in supported.items():
                if config.get(key, values[0]) not in values:
                    raise UserError(f"{self.name} has {key}={config[key]}, which is not supported.")
            return Architecture(
                vocabulary=config["vocab_size"],
                width=config["d_model"],
                heads=config["encoder_attention_heads"],
                feed_forward=config["encoder_ffn_dim"],
                encoder_layers=config["encoder_layers"],
                decoder_layers=config["decoder_layers"],
                positions=config["max_position_embeddings"],
                embedding_scale=config["d_model"] ** 0.5 if config.get("scale_embedding") else 1.0,
                start_id=config.get("decoder_start_token_id", END),
                end_id=END,
                unknown_id=UNKNOWN,
                activation=config.get("activation_function", "gelu"),
                post_norm=True,
            )
        except KeyError as key:
            raise UserError(f"The config.json of {self.name} lacks {key}.") from None

    def generation(self) -> Generation:
        config = self._json("config.json")
        stated = [(config.get("task_specific_params") or {}).get("summarization", {}), config]
        if (self.folder / "generation_config.json").exists():
            stated.append(self._json("generation_config.json"))
        theirs = {key: value for part in stated for key, value in part.items() if value is not None}
        ours = {key: theirs[name] for key, name in _GENERATION.items() if name in theirs}
        ours["force_begin"] = bool(
            theirs.get("forced_bos_token_id") == BEGIN
            or theirs.get("force_bos_token_to_be_generated")
        )
        return Generation.parse(ours, f"{self.name}: generation")

    def weights(self) -> Arrays:
        try:
            with safe_open(self._file("model.safetensors"), "numpy") as file:
                return self._converted(file)
        except SafetensorError:
            raise UserError(f"The model.safetensors of {self.name} is damaged.") from None

    def tokenizer_file(self) -> Path:
        file = self._file(FILE)
        try:
            BartTokenizer(self.folder)
        except Exception:  # the library raises nothing more specific
            raise UserError(f"The {FILE} of {self.name} is damaged.") from None
        return file

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise UserError(
                f"{self.name} has no {name}. A BART needs config.json, tokenizer.json and "
                "model.safetensors, which `save_pretrained` in transformers writes."
            )
        return self.folder / name

    def _converted(self, file: Any) -> Arrays:
        stored = {key.removeprefix("model."): key for key in file.keys()}  # noqa: SIM118

        def read(*names: str) -> Any:
            if missing := [name for name in names if name not in stored]:
                raise UserError(f"The model.safetensors of {self.name} lacks {missing[0]}.")
            parts = [file.get_tensor(stored[name]) for name in names]
            return np.concatenate(parts).astype(np.float32, copy=False)

        weights = {}
        for name, shape in self.architecture.weight_shapes().items():
            side, _, rest = name.partition(".")
            if name == EMBEDDING:
                array = read(next(filter(stored.get, _EMBEDDINGS), _EMBEDDINGS[0]))
            elif rest == "projection.bias":
                has_bias = "final_logits_bias" in stored
                array = read("final_logits_bias")[0] if has_bias else np.zeros(shape, np.float32)
            elif rest == "position_encodings.encodings":
                array = read(f"{side}.embed_positions.weight")[_POSITION_OFFSET:]
            else:
                array = read(*_their_names(name))
            if array.shape != shape:
                raise UserError(f"The weights of {self.name} do not fit its config.json.")
            weights[name] = array
        return weights

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(read_json(self._file(name)))
        except (ValueError, TypeError):
            raise UserError(f"The {name} of {self.name} is damaged.") from None


def _their_names(name: str) -> list[str]:
    side, owner, *part, ending = name.split(".")
    if not part:
        return [f"{side}.{owner}.{_ENDINGS[ending]}"]
    layer = owner.replace("layer_", "layers.")
    return [f"{side}.{layer}.{their}.{_ENDINGS[ending]}" for their in _LAYER_PARTS[".".join(part)]]
