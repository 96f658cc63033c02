"""Sentence encoders."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Protocol

import numpy as np

from hrmatch.encoding.models import DEFAULT_ENCODER, MOST_TOKENS, NO_ENCODER, WAYS_OUT, Model, find_model, full_name
from hrmatch.encoding.reach import languages_of
from hrmatch.errors import EncoderError

__all__ = ["DEFAULT_ENCODER", "NO_ENCODER", "Encoder", "full_name", "load_encoder"]


class Encoder(Protocol):
    fingerprint: str
    dimensions: int

    @property
    def languages(self) -> frozenset[str]:
        """The ISO 639 codes of English and of the languages that it puts in one space with it."""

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

    def __init__(self, model: Model) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model.weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(model.tokenizer))
        if not model.is_converted:
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MOST_TOKENS)
        self._card, self.fingerprint = model.card, model.fingerprint
        self.dimensions = self.token_vectors("a").shape[1]

    @cached_property
    def languages(self) -> frozenset[str]:
        return languages_of(self.encode, self._card)

    def token_vectors(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        sums = np.empty((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            sums[row] = self.token_vectors(text).sum(axis=0)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def load_encoder(name: str) -> Encoder:
    """The encoder called `name`: "none", "default", "multilingual", a local folder, or a model on Hugging Face."""
    return _load(full_name(name))


@cache
def _load(name: str) -> Encoder:
    if name == NO_ENCODER:
        return NoEncoder()
    try:
        return OnnxEncoder(find_model(name))
    except EncoderError:
        raise
    except Exception as error:  # torch's, onnxruntime's and tokenizers' errors share no narrower base
        cause = str(error).strip().partition("\n")[0]
        raise EncoderError(f"The encoder {name} cannot be loaded ({cause}). {WAYS_OUT}") from error
