"""A real, tiny transformer whose next token depends only on the last, so tests can script it."""

import json
import struct
from itertools import pairwise

import numpy as np
from gguf.vocab import bytes_to_unicode

from tallystick.models.local.conversion import convert

END = "<|im_end|>"
WIDTH = 32

_CLOSING = (END, '"', "}", "]", "\n")


def chain(*pieces):
    """A script in which the pieces follow `Thought:`, one token each."""
    return {last: [piece] for last, piece in pairwise((":", *pieces, END))}


def publish(folder, script, *, markers=("<|im_start|>", END), window=16384, shards=None):
    """Write what a publisher would. `script` maps a token to those it wants next, best first."""
    folder.mkdir(parents=True, exist_ok=True)
    pieces = [*script, *(piece for wanted in script.values() for piece in wanted)]
    added = list(dict.fromkeys([*markers, END, *(piece for piece in pieces if len(piece) > 1)]))
    ids = {chr(byte): byte for byte in range(128)} | {t: 257 + n for n, t in enumerate(added)}
    vocabulary = {text: byte for byte, text in bytes_to_unicode().items()} | {"ĠĠ": 256}
    size = 257 + len(added)
    tokenizer = {
        "model": {"vocab": vocabulary, "merges": [["Ġ", "Ġ"]]},
        "added_tokens": [{"id": ids[t], "content": t, "special": t in markers} for t in added],
    }
    config = {
        "model_type": "llama",
        "vocab_size": size,
        "max_position_embeddings": window,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "rope_theta": 10000.0,
        "rms_norm_eps": 1e-5,
        "bos_token_id": 257,
        "eos_token_id": ids[END],
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    tensors = list(_tensors(script, ids, size).items())
    shards = shards or ("model.safetensors",)
    for index, name in enumerate(shards):
        save_safetensors(folder / name, dict(tensors[index :: len(shards)]))
    return folder


def build(folder, script, **options):
    convert(publish(folder, script, **options), folder / "tiny.gguf", lambda share: None)
    return folder / "tiny.gguf"


def save_safetensors(path, tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        raw = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        span = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": span}
        data += raw
    encoded = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(encoded)) + encoded + data)


def _tensors(script, ids, size):
    """The layer adds nothing, each scripted token has its own dimension, and the rest share one."""
    embeddings, head = np.zeros((size, WIDTH)), np.zeros((size, WIDTH))
    embeddings[:, 0] = 1
    for rank, token in enumerate(_CLOSING):
        head[ids[token]] = 5 - rank
    for dimension, (last, wanted) in enumerate(script.items(), 1):
        embeddings[ids[last]] = np.eye(WIDTH)[dimension]
        for rank, token in enumerate(wanted):
            head[ids[token], dimension] = 8 - rank
    layer = "model.layers.0"
    matrices = [f"self_attn.{m}" for m in "qkvo"] + ["mlp.gate", "mlp.up", "mlp.down"]
    norms = [f"{layer}.input_layernorm", f"{layer}.post_attention_layernorm", "model.norm"]
    return (
        {"model.embed_tokens.weight": embeddings, "lm_head.weight": head}
        | {f"{layer}.{name}_proj.weight": np.zeros((WIDTH, WIDTH)) for name in matrices}
        | {f"{name}.weight": np.ones(WIDTH) for name in norms}
    )
