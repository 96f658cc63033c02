"""The process in which queries run, since pyoxigraph cannot stop one. It knows nothing of scoring.

It reads pickled requests from the process that started it, and writes ("call", name, arguments) to
ask for a function's value, then ("done", answer) or ("failed", kind, message).
"""

import faulthandler
import pickle
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import islice
from typing import IO, Any

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, Store

IDLE_SECONDS = 30


class BindingError(ValueError):
    """A query parses as written, and not with its parameters bound."""


def send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _ask(name: str, *arguments: object) -> Any:
    send(sys.stdout.buffer, ("call", name, arguments))
    return pickle.load(sys.stdin.buffer)


def _constant(term: object) -> Callable[[], object]:
    return lambda: term


@lru_cache(maxsize=2)
def _open(folder: str, identity: object) -> Store:
    try:
        return Store.read_only(folder)
    except RuntimeError as error:
        raise OSError(error) from error


def _answer(request: dict[str, Any]) -> tuple[list[str] | None, bool | list[tuple]]:
    """The variables (None for a graph), and the rows or the truth."""
    functions: dict[NamedNode, Any] = {NamedNode(iri): _constant(term) for iri, term in request["constants"].items()}
    silent = functions | {NamedNode(iri): lambda *_: None for iri in request["functions"]}
    as_written, as_bound = request["rehearsals"]
    Store().query(as_written, prefixes=request["prefixes"], custom_functions=silent)
    try:
        Store().query(as_bound, prefixes=request["prefixes"], custom_functions=silent)
    except SyntaxError as error:
        raise BindingError from error
    functions |= {NamedNode(iri): lru_cache(100_000)(partial(_ask, iri)) for iri in request["functions"]}
    found = _open(*request["store"]).query(request["text"], prefixes=request["prefixes"], custom_functions=functions)
    if isinstance(found, QueryBoolean):
        return [], bool(found)
    variables = [variable.value for variable in found.variables] if isinstance(found, QuerySolutions) else None
    rows: Iterable[tuple] = map(tuple, found)
    return variables, list(islice(rows if variables is not None else _distinct(rows), request["rows"]))


def _distinct(rows: Iterable[tuple]) -> Iterable[tuple]:
    seen: set[tuple] = set()
    for row in rows:
        if row not in seen:
            seen.add(row)
            yield row


def main() -> None:
    """The watchdog is a thread in C, so it ends the process even while a query holds the interpreter."""
    while True:
        faulthandler.dump_traceback_later(IDLE_SECONDS, exit=True)
        request = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(request["seconds"], exit=True)
        try:
            reply: tuple = ("done", _answer(request))
        except OSError as error:
            reply = ("failed", "OSError", str(error))
        except (SyntaxError, RuntimeError, ValueError) as error:
            reply = ("failed", type(error).__name__, str(error))
        send(sys.stdout.buffer, reply)


if __name__ == "__main__":
    main()
