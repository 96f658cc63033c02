"""From an encoder's name to the files that run it."""

import hashlib
import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from hrmatch.errors import EncoderError
from hrmatch.resources import cache_folder

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_ENCODER = "none"
MOST_TOKENS = 256
WAYS_OUT = (
    "Either pass --encoder FOLDER (or set HRMATCH_ENCODER), a local folder that holds a sentence-transformers model "
    "or tokenizer.json and onnx/model_quantized.onnx, or pass --encoder none to link by label alone."
)

_ALIASES = {"default": DEFAULT_ENCODER, "multilingual": MULTILINGUAL_ENCODER, NO_ENCODER: NO_ENCODER}
_REVISIONS = {
    DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_LIBRARY = "sentence-transformers/"
_ONNX = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TORCH = ["*.json", "*.txt", "*.model", "*.safetensors", "README.md"]
_CONVERSION = b"1"


class Model(NamedTuple):
    weights: Path
    tokenizer: Path
    card: Path
    fingerprint: str
    is_converted: bool = False


def full_name(name: str) -> str:
    """The one name of what `name` stands for: an alias, a folder, or a model on Hugging Face.

    >>> full_name("multilingual") == full_name("paraphrase-multilingual-MiniLM-L12-v2") == MULTILINGUAL_ENCODER
    True
    """
    if name.lower() in _ALIASES:
        return _ALIASES[name.lower()]
    if Path(name).is_dir():
        return str(Path(name).resolve())
    return name if "/" in name or os.sep in name else _LIBRARY + name


def find_model(name: str) -> Model:
    """Download and convert the model, unless that has been done."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    folder = Path(name) if Path(name).is_dir() else _download(name)
    weights = next((folder / file for file in _ONNX if (folder / file).is_file()), None)
    if weights and (folder / "tokenizer.json").is_file():
        return Model(weights, folder / "tokenizer.json", folder / "README.md", _digest(weights).hex()[:16])
    if not _holds_weights(folder):
        raise EncoderError(f"{name} holds no ONNX model with a tokenizer.json, and no safetensors model. {WAYS_OUT}")
    return _converted(name, folder)


def _holds_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _converted(name: str, folder: Path) -> Model:
    """The fingerprint is that of the original, so it is the same on every machine."""
    from filelock import FileLock

    files = sorted(file for pattern in _TORCH for file in folder.rglob(pattern))
    state = repr([_CONVERSION, *((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files)])
    home = cache_folder("encoders") / hashlib.sha256(state.encode()).hexdigest()[:16]
    weights, tokenizer, seal = home / "model.onnx", home / "tokenizer.json", home / "fingerprint"
    with FileLock(home.with_suffix(".lock")):
        if not all(file.is_file() and file.stat().st_size for file in (weights, tokenizer, seal)):
            _require_extra(name)
            from hrmatch.encoding.conversion import convert

            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(mode=0o700)
            convert(folder, weights, tokenizer, MOST_TOKENS)
            defining = (file for file in files if file.suffix == ".safetensors" or "Pooling" in file.parent.name)
            seal.write_text(hashlib.sha256(b"".join([_CONVERSION, *map(_digest, defining)])).hexdigest()[:16])
    return Model(weights, tokenizer, folder / "README.md", seal.read_text(), is_converted=True)


def _require_extra(name: str) -> None:
    if not all(map(find_spec, ("sentence_transformers", "onnxscript"))):
        raise EncoderError(f'The encoder {name} needs the transformers extra: pip install "hrmatch[transformers]"')


def _download(repository: str) -> Path:
    """A repository's int8 ONNX build if it has one, else its sentence-transformers files. Once, and then offline."""
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    revision = _REVISIONS.get(repository)
    try:
        if not isinstance(try_to_load_from_cache(repository, _ONNX[0], revision=revision), str):
            with suppress(FileNotFoundError):
                cached = snapshot_download(repository, revision=revision, allow_patterns=_TORCH, local_files_only=True)
                if _holds_weights(Path(cached)):
                    return Path(cached)
            if repository.startswith(_LIBRARY) or not _has_file(repository, _ONNX[0], revision):
                _require_extra(repository)
                return Path(snapshot_download(repository, revision=revision, allow_patterns=_TORCH))
        hf_hub_download(repository, _ONNX[0], revision=revision)
        return Path(hf_hub_download(repository, "tokenizer.json", revision=revision)).parent
    except EncoderError:
        raise
    except Exception as error:  # the hub raises its own, its HTTP client's and the OS's errors
        raise EncoderError(
            f"The encoder {repository} is not a folder and could not be downloaded from huggingface.co "
            f"({type(error).__name__}). {WAYS_OUT}"
        ) from error


def _has_file(repository: str, file: str, revision: str | None) -> bool:
    """Unlike a download, this fails at once where there is no network."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        return bool(get_hf_file_metadata(hf_hub_url(repository, file, revision=revision)))
    except HfHubHTTPError as error:
        if error.response.status_code != 404:
            raise
        return False
