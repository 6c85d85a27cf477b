"""Converting a publisher's safetensors to a 4-bit GGUF, a few rows at a time and without torch."""

import json
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Quant
from numpy.typing import NDArray

from tallystick.core.messages import Json

_FAMILIES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
"""By `model_type`: llama.cpp's architecture, and its name for the tokenizer's splitting rule."""

_ROWS_AT_ONCE = 128
# Rounding hurts these most: the embeddings double as the output layer, and each row of the
# small key and value matrices serves several heads.
_KEPT_AT_8_BITS = ("embed_tokens", "k_proj", "v_proj")


@dataclass(frozen=True, slots=True)
class _Tensor:
    name: str
    shape: tuple[int, ...]
    file: Path
    offset: int

    def bf16(self) -> NDArray[np.uint16]:
        count = int(np.prod(self.shape))
        return np.fromfile(self.file, "<u2", count, offset=self.offset).reshape(self.shape)


def convert(source: Path, target: Path, report: Callable[[float], None]) -> None:
    """Write the SmolLM model in the folder `source`. `report` may raise to stop the work."""
    config = json.loads((source / "config.json").read_bytes())
    architecture, splitting = _FAMILIES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [each for file in sorted(source.glob("*.safetensors")) for each in _tensors(file)]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe_network(writer, config)
    _describe_tokenizer(writer, config, source / "tokenizer.json", splitting)
    for tensor in tensors:
        quant = _quant(tensor)
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, quant)
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"unknown tensor {tensor.name}")
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), quant)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for index, tensor in enumerate(tensors):
            rows = np.atleast_2d(_in_rotary_order(tensor, config))
            parts = []
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                report(index / len(tensors))
                floats = (rows[start : start + _ROWS_AT_ONCE].astype("u4") << 16).view("f4")
                parts.append(gguf.quantize(floats, _quant(tensor)))
            writer.write_tensor_data(np.concatenate(parts))
    finally:
        writer.close()


def _tensors(file: Path) -> list[_Tensor]:
    with file.open("rb") as stream:
        (length,) = struct.unpack("<Q", stream.read(8))
        header = json.loads(stream.read(length))
    header.pop("__metadata__", None)
    if other := {entry["dtype"] for entry in header.values()} - {"BF16"}:
        raise ValueError(f"{file.name} holds {', '.join(other)} weights, not BF16")
    return [
        _Tensor(name, tuple(entry["shape"]), file, 8 + length + entry["data_offsets"][0])
        for name, entry in header.items()
    ]


def _quant(tensor: _Tensor) -> Quant:
    if len(tensor.shape) == 1:
        return Quant.F32
    delicate = any(name in tensor.name for name in _KEPT_AT_8_BITS)
    return Quant.Q8_0 if delicate else Quant.Q4_0


def _in_rotary_order(tensor: _Tensor, config: Json) -> NDArray[np.uint16]:
    """Transformers pairs rows from a head's two halves to rotate; llama.cpp pairs adjacent rows."""
    weights = tensor.bf16()
    if "q_proj" in tensor.name:
        heads = config["num_attention_heads"]
    elif "k_proj" in tensor.name:
        heads = config["num_key_value_heads"]
    else:
        return weights
    return weights.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _describe_network(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: Json, file: Path, splitting: str) -> None:
    tokenizer = json.loads(file.read_bytes())
    tokens = [f"[PAD{index}]" for index in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitting)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
