"""The built-in embedding model, on ONNX Runtime."""

import os
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamroom.agents.models.local.download import Report, download
from teamroom.agents.models.local.weights import cached_folder, usable_cores
from teamroom.workspace.errors import Problem

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ["tokenizer.json", "onnx/model_quantized.onnx"]
LONGEST = 256
"""The most tokens of a text that are embedded, as the model was trained."""

_lock = threading.Lock()
_loaded: list[tuple[Any, Any]] = []


def embed(texts: list[str], report: Report) -> NDArray[np.float32]:
    """A vector for each text. They are run one at a time: on a CPU, padding a batch costs more than batching saves."""
    with _lock:
        if not _loaded:
            try:
                _loaded.append(_load(report))
            finally:
                report("", None)
    tokenizer, session = _loaded[0]
    rows = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        rows.append(session.run(None, given)[0][0].mean(axis=0))
    return np.array(rows, np.float32)


def _load(report: Report) -> tuple[Any, Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as it is imported; it would report to Microsoft
    import onnxruntime
    import tokenizers

    try:
        with cached_folder(REPO, report) as folder:
            download(REPO, FILES, folder, report)
    except (Problem, OSError) as error:
        cause = str(error).partition(". ")[0].rstrip(".")
        raise Problem(f"the embedding model could not be fetched ({cause}). --embeddings names another.") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = usable_cores(), 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # a chat model may need the cores
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(LONGEST)
        session = onnxruntime.InferenceSession(folder / "model_quantized.onnx", options, ["CPUExecutionProvider"])
        return tokenizer.compile(), session
    except Exception as error:  # neither library has an error type of its own
        raise Problem(f"the embedding model could not be loaded. Delete {folder} to fetch it again.") from error
