"""The converted file, read back with the gguf library."""

import gguf
import numpy as np

from tallystick.models.local.conversion import convert
from tests.local import tiny


def converted(folder, tensors):
    tiny.save_safetensors(tiny.publish(folder, {}) / "model.safetensors", tensors)
    convert(folder, folder / "out.gguf", lambda share: None)
    return {tensor.name: tensor for tensor in gguf.GGUFReader(folder / "out.gguf").tensors}


def test_query_and_key_rows_are_interleaved_and_value_rows_are_not(tmp_path):
    rows = np.arange(32.0)[:, None] * np.ones(32)
    weights = {f"model.layers.0.self_attn.{kind}_proj.weight": rows for kind in "qkv"}
    order = {
        name: gguf.dequantize(tensor.data, tensor.tensor_type)[:4, 0].round().tolist()
        for name, tensor in converted(tmp_path, weights).items()
    }
    assert order == {
        "blk.0.attn_q.weight": [0, 16, 1, 17],
        "blk.0.attn_k.weight": [0, 16, 1, 17],
        "blk.0.attn_v.weight": [0, 1, 2, 3],
    }


def test_weights_keep_their_values_to_the_precision_of_their_type(tmp_path):
    values = np.random.default_rng(0).uniform(-1, 1, (300, 32))
    weights = {
        "model.embed_tokens.weight": values,
        "model.norm.weight": values[0],
        "model.layers.0.mlp.up_proj.weight": values,
    }
    tensors = converted(tmp_path, weights)
    assert [tensor.tensor_type.name for tensor in tensors.values()] == ["Q8_0", "F32", "Q4_0"]
    up = tensors["blk.0.ffn_up.weight"]
    assert np.abs(gguf.dequantize(up.data, up.tensor_type) - values).max() < 0.13
