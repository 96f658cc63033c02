"""A sentence-transformers model as an int8 ONNX model, which runs several times faster and without torch."""

import logging
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, normalizers
from transformers.utils.logging import disable_progress_bar

_SAMPLE = "Planned the weekly rota and trained new staff"


class _Tokens(torch.nn.Module):
    """Vectors whose sum points where the model's own does: its tokens' if it takes their mean, else that one alone."""

    def __init__(self, model: SentenceTransformer, sample: torch.Tensor) -> None:
        super().__init__()
        self.model = model
        found = self._run(sample)
        mean, own = found["token_embeddings"].mean(dim=1), found["sentence_embedding"]
        self.is_mean = mean.shape == own.shape and torch.cosine_similarity(mean, own).item() > 0.9999

    def _run(self, ids: torch.Tensor) -> dict[str, torch.Tensor]:
        return self.model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        found = self._run(input_ids)
        return found["token_embeddings"] if self.is_mean else found["sentence_embedding"][:, None]


def convert(source: Path, weights: Path, tokenizer: Path, most_tokens: int) -> None:
    """Write `weights` and `tokenizer`. No code that comes with the model is run."""
    disable_progress_bar()
    model = SentenceTransformer(
        str(source),
        device="cpu",
        local_files_only=True,
        model_kwargs={"attn_implementation": "eager", "dtype": "float32"},
    )
    most_tokens = min(most_tokens, model.max_seq_length or most_tokens)
    splitter = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
    splitter.no_padding()
    splitter.enable_truncation(most_tokens)
    if getattr(model[0], "do_lower_case", False):
        splitter.normalizer = normalizers.Sequence([normalizers.Lowercase(), *filter(None, [splitter.normalizer])])
    splitter.save(str(tokenizer), pretty=False)
    sample, exact = torch.tensor([splitter.encode(_SAMPLE).ids]), weights.with_name("exact.onnx")
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            shapes = [{1: torch.export.Dim("tokens", max=most_tokens)}]
            torch.onnx.export(
                _Tokens(model, sample).eval(), (sample,), exact, dynamic_shapes=shapes, dynamo=True, verbose=False
            )
            quantize_dynamic(exact, weights, per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
    for file in exact.parent.glob("exact.onnx*"):
        file.unlink()
