"""How long tasks report their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # a task, the work done, and the work in all or 0 if that is unknown
