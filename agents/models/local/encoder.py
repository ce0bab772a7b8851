"""The built-in embedding models: a quick one for English, and a larger one for some fifty languages."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teamroom.agents.models.local.bert import Bert
from teamroom.agents.models.local.defaults import usable_cores
from teamroom.agents.models.local.download import Report, download
from teamroom.agents.models.local.tensors import Weights
from teamroom.agents.models.local.weights import cached_folder
from teamroom.workspace.errors import Problem

Network = Callable[[list[int]], Weights]
"""Takes the ids of a text's tokens, and gives a vector for each."""


class Encoder(NamedTuple):
    repo: str
    files: tuple[str, ...]
    longest: int
    """The most tokens of a text that are embedded, as the model was trained."""
    network: Callable[[Path], Network]


def _onnx(folder: Path) -> Network:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as it is imported; it would report to Microsoft
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = usable_cores(), 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # a chat model may need the cores
    session = onnxruntime.InferenceSession(folder / "model_quantized.onnx", options, ["CPUExecutionProvider"])

    def run(tokens: list[int]) -> Weights:
        ids = np.array([tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(session.run(None, given)[0][0])

    return run


ENGLISH = Encoder("Xenova/all-MiniLM-L6-v2", ("onnx/model_quantized.onnx",), 256, _onnx)
MULTILINGUAL = Encoder(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ("config.json", "model.safetensors"), 128, Bert
)
_lock = threading.Lock()
_loaded: dict[Encoder, tuple[Any, Network]] = {}


def embed(encoder: Encoder, texts: list[str], report: Report) -> Weights:
    """A vector for each text. They are run one at a time: on a CPU, padding a batch costs more than batching saves."""
    with _lock:
        if encoder not in _loaded:
            try:
                _loaded[encoder] = _load(encoder, report)
            finally:
                report("", None)
    tokenizer, network = _loaded[encoder]
    return np.array([network(tokenizer.encode(text).ids).mean(axis=0) for text in texts], np.float32)


def _load(encoder: Encoder, report: Report) -> tuple[Any, Network]:
    import tokenizers

    try:
        with cached_folder(encoder.repo, report) as folder:
            download(encoder.repo, ["tokenizer.json", *encoder.files], folder, report)
    except (Problem, OSError) as error:
        cause = str(error).partition(". ")[0].rstrip(".")
        raise Problem(f"the embedding model could not be fetched ({cause}). --embeddings names another.") from None
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(encoder.longest)
        return tokenizer.compile(), encoder.network(folder)
    except Exception as error:  # neither library has an error type of its own
        raise Problem(f"the embedding model could not be loaded. Delete {folder} to fetch it again.") from error
