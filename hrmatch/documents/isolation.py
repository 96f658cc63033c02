"""Parse in a process of its own, so that a file that hangs, crashes or swamps its parser fails alone.

A process reads one file at a time, which PDFium needs, and is kept for the next. Bytes go to it through a pipe.
"""

import atexit
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import msgspec

from hrmatch.documents import allowance, limits
from hrmatch.documents.parsing import Parcel, parse
from hrmatch.documents.results import Columns, Document, Failure, Found
from hrmatch.errors import HrmatchError

_IDLE_ALLOWANCE = 2  # a minute by the clock
_COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")
_DECODERS: dict[bytes, msgspec.msgpack.Decoder] = {
    shape.__name__[:1].encode(): msgspec.msgpack.Decoder(shape) for shape in (Document, Failure, Columns)
}
_END = b"."


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not message or len(message) < size:
        raise EOFError
    return message


def serve() -> None:
    """The parsing process. It ends when its parent does, when left idle, or on any want of memory."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    allowance.confine()
    _send(replies, _END)
    while True:
        allowance.allow(_IDLE_ALLOWANCE)
        _answer(_receive(sys.stdin.buffer), replies)


def _answer(request: bytes, replies: IO[bytes]) -> None:
    parcel, seconds, size = msgspec.msgpack.decode(request, type=tuple[Parcel, float, int])
    allowance.allow_memory(size)
    allowance.allow(seconds)
    for found in parse(parcel):
        allowance.allow(0)
        _send(replies, type(found).__name__[:1].encode() + msgspec.msgpack.encode(found))
        allowance.allow(seconds)
    allowance.allow(0)
    allowance.allow_memory(limits.MOST_PARSE_BYTES)
    _send(replies, _END)


class _Parser:
    def __init__(self) -> None:
        environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        try:
            _receive(self._replies)
        except EOFError:
            self.close()
            raise HrmatchError("The process that reads documents did not start. Install hrmatch again.") from None

    def read(self, parcel: Parcel, seconds: float, size: int) -> Iterator[Found]:
        _send(self._requests, msgspec.msgpack.encode((parcel, seconds, size)))
        while (reply := _receive(self._replies)) != _END:
            yield _DECODERS[reply[:1]].decode(memoryview(reply)[1:])

    def close(self) -> int:
        """End the process, and say how it ended."""
        self._process.kill()
        with suppress(BrokenPipeError):
            self._requests.close()
        self._replies.close()
        return self._process.wait()


_idle: defaultdict[int, list[_Parser]] = defaultdict(list)  # by process id, since a fork must not share them


@atexit.register
def _close_idle() -> None:
    for parser in _idle.pop(os.getpid(), ()):
        parser.close()


def parse_apart(parcel: Parcel) -> Iterator[Found]:
    """As `parse`, within the limits. Any thread may call it."""
    extra = len(parcel.data) if parcel.is_collection else 0
    seconds = limits.PARSE_SECONDS + limits.SECONDS_A_MEGABYTE * (extra // limits.MEGABYTE)
    size = min(limits.PARSE_BYTES + limits.BYTES_A_BYTE * extra, limits.MOST_PARSE_BYTES)
    while True:
        try:
            parser, is_fresh = _idle[os.getpid()].pop(), False
        except IndexError:
            parser, is_fresh = _Parser(), True
        count, start = 0, time.monotonic()
        try:
            for found in parser.read(parcel, seconds, size):
                count += 1
                yield found
        except (EOFError, BrokenPipeError):
            is_slow = allowance.ran_out_of_time(parser.close())
        except BaseException:
            parser.close()
            raise
        else:
            _idle[os.getpid()].append(parser)
            return
        # A used process may have ended while idle, or been left short of memory by an earlier file.
        if is_fresh or count or (is_slow and time.monotonic() - start >= seconds):
            yield Failure(parcel.label, _reason(is_slow, seconds, size, count))
            return


def _reason(is_slow: bool, seconds: float, size: int, count: int) -> str:
    problem = f"crashed its parser, or needs more than the limit of {size // limits.MEGABYTE:,} MB of memory"
    if is_slow:
        problem = f"takes longer to read than the limit of {seconds:g} s"
    stopped = f", so reading stopped after record {count:,}" if count else ""
    return f"{problem}{stopped}; split it, or save it again in another format"
