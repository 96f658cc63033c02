"""What reading a text yields."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.profiles import Chunk, Item, Requirement


class Reading(NamedTuple):
    items: Sequence[Item] = ()
    requirements: Sequence[Requirement] = ()
    chunks: Sequence[Chunk] = ()
    vectors: np.ndarray = np.zeros(0, np.int8)
    stems: Mapping[str, float] = {}  # with the emphasis on each
    title: str = ""
    headline: str = ""  # a CV's first line, after redaction
    occupation: str = ""
    seniority: int | None = None
