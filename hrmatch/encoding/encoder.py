"""Sentence encoders."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from hrmatch.errors import EncoderError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
NO_ENCODER = "none"

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_WAYS_OUT = (
    "Either pass --encoder FOLDER (or set HRMATCH_ENCODER), a local model folder that holds "
    "tokenizer.json and onnx/model_quantized.onnx, or pass --encoder none to link by label alone."
)


class Encoder(Protocol):
    fingerprint: str
    dimensions: int
    languages: frozenset[str]  # ISO 639 codes of those that it puts in one space with English

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A float32 unit vector for each text, which does not depend on the other texts."""


class NoEncoder:
    """Vectors of no dimensions: concepts are linked by label, and meaning is not compared."""

    fingerprint = NO_ENCODER
    dimensions = 0
    languages = frozenset({"en"})

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return np.zeros((len(texts), 0), np.float32)


class OnnxEncoder:
    """A mean-pooled transformer on onnxruntime.

    Each text runs alone on one thread: an int8 model chooses its scales per batch, so batching
    would make one person's vectors depend on another's.
    """

    languages = frozenset({"en"})

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        self.dimensions = self.token_vectors("a").shape[1]

    def token_vectors(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        sums = np.empty((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            sums[row] = self.token_vectors(text).sum(axis=0)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def load_encoder(name: str) -> Encoder:
    """The encoder called `name`: "none", a local folder, or an ONNX model on Hugging Face."""
    if name == NO_ENCODER:
        return NoEncoder()
    folder = Path(name) if Path(name).is_dir() else _download(name)
    weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        raise EncoderError(f"{name} holds no ONNX model with a tokenizer.json. {_WAYS_OUT}")
    try:
        return OnnxEncoder(weights, folder / "tokenizer.json")
    except Exception as error:  # onnxruntime's and tokenizers' errors share no narrower base
        raise EncoderError(f"The encoder in {folder} cannot be loaded ({error}). {_WAYS_OUT}") from error


def _download(repository: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    revision = _DEFAULT_REVISION if repository == DEFAULT_ENCODER else None
    try:
        if not isinstance(try_to_load_from_cache(repository, _WEIGHTS[0], revision=revision), str):
            get_hf_file_metadata(hf_hub_url(repository, _WEIGHTS[0], revision=revision))  # fails without retrying
        hf_hub_download(repository, _WEIGHTS[0], revision=revision)
        return Path(hf_hub_download(repository, "tokenizer.json", revision=revision)).parent
    except Exception as error:  # the hub raises its own, its HTTP client's and the OS's errors
        raise EncoderError(
            f"The encoder {repository} is not a folder and could not be downloaded from huggingface.co "
            f"({type(error).__name__}). {_WAYS_OUT}"
        ) from error
