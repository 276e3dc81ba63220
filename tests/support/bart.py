"""A tiny BART with random weights, in the files of a Hugging Face checkpoint."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, INNER, POSITIONS = 16, 32, 64
_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
VOCABULARY = len(_SPECIAL) + 256


def write_tiny_bart(folder, **changes):
    """Its tokenizer has no merges, so a token is a byte. `changes` go into config.json."""
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "model_type": "bart",
        "architectures": ["BartForConditionalGeneration"],
        "vocab_size": VOCABULARY,
        "d_model": WIDTH,
        "max_position_embeddings": POSITIONS,
        "activation_function": "gelu",
        "decoder_start_token_id": 2,
        "forced_bos_token_id": 0,
        "forced_eos_token_id": 2,
        "num_beams": 2,
        "no_repeat_ngram_size": 2,
        "min_length": 8,
        "max_length": 20,
    }
    for side in ("encoder", "decoder"):
        config |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": INNER}
    config |= changes
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer()))
    save_file(_weights(config["max_position_embeddings"]), folder / "model.safetensors")
    return folder


def _weights(positions):
    shapes = {"shared.weight": (VOCABULARY, WIDTH)}
    for side, attentions in (("encoder", ["self"]), ("decoder", ["self", "encoder"])):
        shapes[f"{side}.embed_positions.weight"] = (positions + 2, WIDTH)
        parts = {"fc1": (INNER, WIDTH), "fc2": (WIDTH, INNER), "final_layer_norm": (WIDTH,)}
        for attention in attentions:
            parts |= {f"{attention}_attn.{p}_proj": (WIDTH, WIDTH) for p in ("q", "k", "v", "out")}
            parts[f"{attention}_attn_layer_norm"] = (WIDTH,)
        modules = {f"{side}.layers.0.{part}": shape for part, shape in parts.items()}
        for module, shape in {**modules, f"{side}.layernorm_embedding": (WIDTH,)}.items():
            shapes |= {f"{module}.weight": shape, f"{module}.bias": shape[:1]}
    random = np.random.RandomState(0)  # its stream never changes, and tests pin what follows
    weights = {
        f"model.{name}": random.normal(len(shape) == 1 and "weight" in name, 0.25, shape)
        for name, shape in shapes.items()
    }
    # Left to itself it writes small letters, so that the length of a text is its count of tokens.
    weights["final_logits_bias"] = np.zeros((1, VOCABULARY))
    weights["final_logits_bias"][0, [len(_SPECIAL) + c for c in b"abcdefghijklmnopqrstuvwxyz"]] = 4
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _tokenizer():
    printable = {*range(33, 127), *range(161, 173), *range(174, 256)}
    stand_ins = iter(range(256, 512))
    tokens = _SPECIAL + [chr(b if b in printable else next(stand_ins)) for b in range(256)]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    bytes_ = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": index, "content": token, "special": True, **flags}
            for index, token in enumerate(_SPECIAL)
        ],
        "pre_tokenizer": bytes_,
        "decoder": bytes_,
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(tokens)}, "merges": []},
    }
