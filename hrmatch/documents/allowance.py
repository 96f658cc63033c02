"""The time and memory that a parsing process may use. The kernel enforces both, even within native code.

Time is processor time, so a busy machine refuses no file that an idle one reads. Windows has no such
timers, and only Linux enforces the limit on memory.
"""

import signal
import sys

from hrmatch.documents import limits

_CLOCK_FACTOR = 30  # a parser that waits rather than computes is stopped after this many times as long

_is_confined = False
_kept_bytes = 0


def confine() -> None:
    """Make this process one that `allow` limits. If it crashes, it leaves no copy of a document on disk."""
    global _is_confined
    if sys.platform == "win32":
        return
    import resource

    _is_confined = True
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for timer in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(timer, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGPROF, signal.SIGALRM))


def allow(seconds: float) -> None:
    """End the process when it has worked for this long from now; 0 is never."""
    if _is_confined:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds * _CLOCK_FACTOR)


def ran_out_of_time(status: int) -> bool:
    """Whether a confined process that ended with this status was ended by `allow`."""
    return sys.platform != "win32" and -status in (signal.SIGPROF, signal.SIGALRM)


def allow_memory(size: int) -> None:
    if _is_confined and sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        soft = size + _kept_bytes
        resource.setrlimit(resource.RLIMIT_DATA, (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard))


def make_room_for_model(size: int) -> None:
    """A model stays loaded, so its room is added to every later allowance."""
    global _kept_bytes
    _kept_bytes += size
    allow_memory(limits.PARSE_BYTES)
