"""The child process that holds llama.cpp's server, until its parent closes its stdin or dies.

It reads one JSON line of settings, and prints the address that it listens on.
"""

import json
import os
import sys
from typing import Any

import xllamacpp

# A request is cancelled between batches, and larger ones are no faster on a CPU.
_BATCH_TOKENS = 64
_LOG_ERRORS_ONLY = 1


def main() -> None:
    server = xllamacpp.Server(parameters(**json.loads(sys.stdin.readline())))
    print(server.listening_address, flush=True)  # noqa: T201
    sys.stdin.read()


def parameters(model: str, context: int, prompts: str, key: str) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = model
    params.n_ctx = context
    params.slot_save_path = os.path.join(prompts, "")
    params.api_keys = [key]
    params.ui = False
    params.offline = True
    params.verbosity = _LOG_ERRORS_ONLY
    # We render ChatML ourselves, so a file's own template must not be able to fail the load.
    params.chat_template = "chatml"
    params.warmup = False
    params.fit_params = False
    params.cache_ram_mib = 0
    params.n_batch = params.n_ubatch = _BATCH_TOKENS
    params.n_threads_http = 2
    # Weights are repacked for the CPU as they load: mapping the file too would double the memory.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    # On a CPU, flash attention is slower for the short batches that follow a long cached prompt.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    return params


def _threads() -> int:
    """llama.cpp's own choice (-1) counts the machine's cores, not those that we may use."""
    cores = os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores
    return allowed if allowed < cores or cores <= 2 else -1


if __name__ == "__main__":
    main()
