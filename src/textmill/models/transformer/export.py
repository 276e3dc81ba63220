"""Weights to CTranslate2's format. Its tokens are our ids, written as text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from ctranslate2.specs import (
    Activation,
    TransformerDecoderSpec,
    TransformerEncoderSpec,
    TransformerSpec,
    model_spec,
)

from textmill.models.transformer.architecture import (
    EMBEDDING,
    NORM_EPSILON,
    ROTARY_BASE,
    SIDES,
    Architecture,
)

if TYPE_CHECKING:
    from textmill.training.checkpoints import Arrays


def export(architecture: Architecture, weights: Arrays, precision: str, folder: Path) -> None:
    """Takes `weights` over: quantizing rescales them in place."""
    options = {
        "num_heads": architecture.heads,
        "pre_norm": not architecture.post_norm,
        "rms_norm": not architecture.post_norm,
        "layernorm_embedding": architecture.post_norm,
        "activation": Activation[architecture.activation.upper()],
    }
    if not architecture.post_norm:
        options |= {"rotary_dim": 0, "rotary_interleave": False, "rotary_base": ROTARY_BASE}
    spec = TransformerSpec(
        TransformerEncoderSpec(architecture.encoder_layers, **options),
        TransformerDecoderSpec(architecture.decoder_layers, **options),
    )
    spec.encoder.scale_embeddings = spec.decoder.scale_embeddings = architecture.embedding_scale
    table = weights.pop(EMBEDDING)
    for place in ("encoder.embeddings_0", "decoder.embeddings", "decoder.projection"):
        weights[f"{place}.weight"] = table
    if not architecture.post_norm:
        for side in SIDES:
            for owner in (side, *architecture.blocks(side)):
                weights.setdefault(f"{owner}.layer_norm.gamma", np.ones(architecture.width))
    for name in list(weights):
        *scope, attribute = name.split(".")
        setattr(model_spec.index_spec(spec, "/".join(scope)), attribute, weights.pop(name))

    tokens = [str(index) for index in range(architecture.vocabulary)]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = tokens[architecture.start_id]
    spec.config.eos_token = tokens[architecture.end_id]
    spec.config.unk_token = tokens[architecture.unknown_id]
    spec.config.layer_norm_epsilon = NORM_EPSILON
    spec.validate()
    spec.optimize(quantization=precision)
    folder.mkdir()
    spec.save(str(folder))
