"""Where the shipped data and the per-user cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent


def shipped(*parts: str) -> Path:
    """A file under `kb/`, `ontologies/` or `queries/`, in a checkout or in an installed wheel."""
    bundled = _PACKAGE / "_data"
    return (bundled if bundled.is_dir() else _PACKAGE.parent).joinpath(*parts)


def cache_folder(*parts: str) -> Path:
    """A folder for compiled taxonomies and downloads. It never holds personal data."""
    import platformdirs

    folder = Path(os.environ.get("HRMATCH_CACHE") or platformdirs.user_cache_dir("hrmatch")).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
