"""A sentence-transformers encoder fine-tuned end to end on the categories. It needs the `transformers` extra."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from hrmatch.arrays import Arrays
from hrmatch.encoding.vectors import unit
from hrmatch.encoding.words import WORD
from hrmatch.errors import EncoderError, HrmatchError
from hrmatch.learning.categories import FOLDS, Examples, Validation, cross_calibrated, sharpness
from hrmatch.learning.category_results import Reasons
from hrmatch.learning.category_shap import reasons_of, shapley_values
from hrmatch.profiles import Profile
from hrmatch.progress import Progress
from hrmatch.scoring.categories import Classifier
from hrmatch.scoring.features import as_person
from hrmatch.scoring.pool import Pool
from hrmatch.taxonomy.taxonomy import Taxonomy

_MOST_WORDS, _MOST_TOKENS = 80, 128
_BATCH = 16
_ENCODER_RATE, _HEAD_RATE = 5e-5, 5e-3
_HEAD_LENGTH = 10.0


class FineTunedClassifier(Classifier):
    """logits = encoder(text) @ weights + bias. `stored` finds the profiles of a pool that does not keep them."""

    kind, reads_text = "fine-tuned", True

    def __init__(
        self, names: Sequence[str], version: str, encoder: Any, arrays: Arrays, stored: Callable[[str], Profile]
    ) -> None:
        self.names, self.version, self.encoder, self.arrays = tuple(names), version, encoder, arrays
        self._stored, self._lock = stored, threading.Lock()

    def __reduce__(self) -> NoReturn:
        raise HrmatchError(
            "A fine-tuned classifier cannot run on a cluster. Leave out --scheduler, or train without --fine-tune."
        )

    def logits(self, pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        """Each text is encoded alone and on one thread, so that neither padding nor the machine's cores move it."""
        profiles = (pool.profiles[row] if pool.profiles else self._stored(pool.id(row)) for row in rows)
        return np.vstack([self._logits([" ".join(opening(profile, taxonomy))]) for profile in profiles])

    def _logits(self, texts: list[str]) -> np.ndarray:
        import torch

        with self._lock:  # a tokenizer serves one thread at a time
            threads = torch.get_num_threads()
            torch.set_num_threads(1 if len(texts) == 1 else threads)
            try:
                vectors = self.encoder.encode(texts, normalize_embeddings=True, show_progress_bar=False)
            finally:
                torch.set_num_threads(threads)
        return vectors.astype(float) @ self.arrays["weights"] + self.arrays["bias"]

    def reasons(self, profile: Profile, category: int, taxonomy: Taxonomy, count: int) -> Reasons:
        """Against an empty text. To leave a word out is to delete it wherever it stands."""
        said = opening(as_person(profile), taxonomy)
        words, slots = np.unique(np.array([word.lower() for word in said], str), return_inverse=True)

        def worth(coalitions: np.ndarray) -> np.ndarray:
            texts = [" ".join(np.array(said, str)[kept[slots]]) for kept in coalitions]
            return self._logits(texts)[:, category]

        by_word = dict(zip(words.tolist(), shapley_values(worth, len(words)).tolist(), strict=True))
        return reasons_of(float(self._logits([""])[0, category]), by_word, {}, count)

    def save_encoder(self, folder: Path) -> None:
        self.encoder.save(str(folder), safe_serialization=True, create_model_card=False)


def opening(profile: Profile, taxonomy: Taxonomy) -> list[str]:
    """The first words of the job titles and then of the other passages, all free of identifying details."""
    passages = [chunk.text for chunk in sorted(profile.chunks, key=lambda chunk: chunk.section != "title")]
    if not passages:
        items = sorted(profile.items, key=lambda item: item.facet != "occupations")
        linked = (taxonomy.numbers.get(item.concept) for item in items)
        passages = [taxonomy.concepts[number].label for number in linked if number is not None]
    return WORD.findall(" ".join(passages))[:_MOST_WORDS]


def load_transformer(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError as error:
        raise EncoderError("A fine-tuned classifier needs `pip install 'hrmatch[transformers]'`.") from error
    disable_progress_bar()
    try:
        encoder = SentenceTransformer(name, device="cpu", model_kwargs={"use_safetensors": True})
    except Exception as error:  # the hub, transformers and safetensors share no narrower base
        raise EncoderError(
            f"{name} cannot be loaded as a sentence-transformers model with safetensors weights "
            f"({type(error).__name__}). Run `hrmatch classify train --fine-tune --base MODEL` with one that can."
        ) from error
    encoder.max_seq_length = _MOST_TOKENS
    return encoder


def fine_tune(
    examples: Examples,
    taxonomy: Taxonomy,
    encoder: Any,
    epochs: int,
    stored: Callable[[str], Profile],
    progress: Progress | None = None,
) -> tuple[FineTunedClassifier, Validation]:
    """Learn from all folds but the first, which then tests and calibrates the very model that is kept."""
    texts = np.array([" ".join(opening(profile, taxonomy)) for profile in examples.profiles], object)
    seen, unseen = examples.folds()[0]
    weights, bias = _descend(encoder, texts[seen], examples.truth[seen], epochs, progress)
    margins = encoder.encode(list(texts[unseen]), normalize_embeddings=True, show_progress_bar=False) @ weights + bias
    truth = examples.truth[unseen]
    arrays = {name: own * sharpness(margins, truth) for name, own in (("weights", weights), ("bias", bias))}
    content = hashlib.sha256("\n".join(examples.names).encode())
    for values in (*arrays.values(), *(own.detach().numpy() for own in encoder.parameters())):
        content.update(values.tobytes())
    parts = np.arange(len(unseen)) % FOLDS
    logits = cross_calibrated(margins, truth, [(parts != part, parts == part) for part in range(FOLDS)])
    model = FineTunedClassifier(examples.names, content.hexdigest()[:12], encoder, arrays, stored)
    return model, Validation(unseen, logits, [(seen, unseen)])


def _descend(
    encoder: Any, texts: np.ndarray, truth: np.ndarray, epochs: int, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray]:
    """AdamW on class-weighted cross-entropy. The head starts at the categories' centres, so few CVs suffice."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    torch.manual_seed(0)
    counts = np.bincount(truth)
    vectors = encoder.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    centres = np.array([vectors[truth == category].mean(axis=0) for category in range(len(counts))])
    start = _HEAD_LENGTH * unit(centres - centres.mean(axis=0)).T
    weights, bias = (torch.tensor(own, requires_grad=True) for own in (start, -centres.mean(axis=0) @ start))
    optimiser = torch.optim.AdamW(
        [{"params": encoder.parameters(), "lr": _ENCODER_RATE}, {"params": [weights, bias], "lr": _HEAD_RATE}]
    )
    batches = [rows for _ in range(epochs) for rows in torch.randperm(len(truth)).split(_BATCH)]
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    loss = torch.nn.CrossEntropyLoss(torch.tensor(1 / counts, dtype=torch.float32))
    encoder.train()
    for done, rows in enumerate((rows.numpy() for rows in batches), 1):
        tokens = encoder.tokenizer(
            list(texts[rows]), padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
        )
        embedded = torch.nn.functional.normalize(encoder(dict(tokens))["sentence_embedding"])
        optimiser.zero_grad()
        loss(embedded @ weights + bias, torch.from_numpy(truth[rows])).backward()
        optimiser.step()
        schedule.step()
        if progress:
            progress("Fine-tuning the encoder", done, len(batches))
    encoder.eval()
    return weights.detach().numpy(), bias.detach().numpy()
