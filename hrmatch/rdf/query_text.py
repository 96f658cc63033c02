"""A query's text: what it may not do, what it names, and where its parameters stand.

A parameter's value never enters the text. Its variable is replaced by a generated name, and the
engine is given the term for that name. pyoxigraph's own `substitutions` will not do: it refuses a
variable that is not selected, and silently leaves one in a subquery unbound.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pyoxigraph import NamedNode

from hrmatch.errors import InputError
from hrmatch.rdf.vocabulary import PREFIXES, Term

HIDDEN = "hrmatch_parameter_"  # starts the generated names

_TOKEN = re.compile(
    r'''(?P<skipped>\#[^\r\n]*|"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\''''
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
    r'|<(?P<iri>(?!=?[?$])[^<>"{}|^`\\\s]*)>'
    r"|[?$](?P<variable>\w+)"
    r"|(?P<name>(?:[^\W\d][\w-]*)?:(?:[\w:%-]|\\.|\.+(?=[\w:%\\-]))*)"
    r"|(?P<word>[^\W\d]\w*)"
    r"|(?P<bracket>[(){}])",
    re.DOTALL,
)
_FORBIDDEN = re.compile(r"(?i)service|from")
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_REFUSALS = {
    "SERVICE": "SERVICE would call the network, and queries never do. Export the graph to query it elsewhere.",
    "FROM": "FROM names another graph, and queries read only the workspace's. Leave it out.",
    **{
        word: f"{word} belongs to an update, and queries only read. Use `add`, `correct` or `erase`."
        for word in _UPDATES
    },
}
_PLACE = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)


class Query:
    def __init__(self, text: str, source: str, parameters: Mapping[str, Term]) -> None:
        self.text, self._source, self._parameters = text, source, parameters
        self._tokens = [token for token in _TOKEN.finditer(text) if not token["skipped"]]
        for token in self._tokens:
            if refusal := _REFUSALS.get((token["word"] or "").upper()):
                line = text.count("\n", 0, token.start()) + 1
                raise self._at(line, token.start() - text.rfind("\n", 0, token.start()), refusal)
        variables = {token["variable"] for token in self._tokens}
        if unused := [name for name in parameters if name not in variables]:
            raise InputError(f"{source} has no variable ?{unused[0]}. Check the parameter's name.")
        if unset := [t["variable"] for t in self._tokens if t[0][0] == "$" and t["variable"] not in parameters]:
            raise InputError(f"{source} needs ${unset[0]}. Give --param {unset[0]}=VALUE, or write ?{unset[0]}.")

    def iris(self) -> Iterator[tuple[str, bool]]:
        """Each IRI that the query spells out or abbreviates, and whether it is called as a function."""
        prefixes = dict(PREFIXES)
        for place, token in enumerate(self._tokens):
            before = [own[0].upper() for own in self._tokens[max(place - 2, 0) : place]]
            is_called = re.compile(r"\s*\(").match(self.text, token.end()) is not None
            prefix, _, local = (token["name"] or "").partition(":")
            if token["iri"] and before[:1] == ["PREFIX"]:
                prefixes[self._tokens[place - 1][0].removesuffix(":")] = token["iri"]
            elif token["iri"]:
                yield token["iri"], is_called
            elif local and prefix in prefixes:
                yield prefixes[prefix] + local.replace("\\", ""), is_called

    def request(self) -> dict[str, Any]:
        """What a worker needs. It first parses copies in which SERVICE and FROM cannot be spelt.

        That, and not the search for keywords, is what keeps a query off the network: no copy can
        make a call, and a text that would make one has no copy that parses.
        """
        numbers = {name: f"{HIDDEN}{number}" for number, name in enumerate(self._parameters)}
        terms = {numbers[name]: term for name, term in self._parameters.items()}
        iris = {name: term.value for name, term in terms.items() if isinstance(term, NamedNode)}
        text = self._bound(numbers)
        return {
            "text": text,
            "rehearsals": [_FORBIDDEN.sub(lambda word: f"{word[0][:-1]}q", own) for own in (self.text, text)],
            "prefixes": PREFIXES | iris,
            "constants": {f"urn:{name}": term for name, term in terms.items()},
        }

    def _bound(self, generated: Mapping[str, str]) -> str:
        """In a pattern an IRI goes by a prefix of its own; anywhere else a function gives the term."""
        edits: list[tuple[int, int, str]] = []
        scopes: list[tuple[str, int]] = [("", 0)]  # the open brackets or the clause, and where each starts
        for place, token in enumerate(self._tokens):
            word, (scope, start) = (token["word"] or "").upper(), scopes[-1]
            if word in ("SELECT", "DESCRIBE", "GROUP", "ORDER", "HAVING"):
                scopes[-1] = word, start
            elif token[0] in ("(", "{"):
                scopes.append((token[0], token.end()))
            elif token["bracket"] and len(scopes) > 1:
                scopes.pop()
            elif token["variable"] in generated:
                name = generated[token["variable"]]
                value, own = f"<urn:{name}>()", f"?{name}_{place}"
                if scope == "SELECT":
                    value = f"({value} AS {token[0] if len(scopes) == 1 else own})"
                elif scope in ("{", "DESCRIBE") and isinstance(self._parameters[token["variable"]], NamedNode):
                    value = f"{name}: "
                elif scope == "{":
                    edits.append((start, start, f" BIND({value} AS {own}) "))
                    value = own
                edits.append((*token.span(), f" {value}"))
        text = self.text
        for start, end, replacement in sorted(edits, reverse=True):
            text = text[:start] + replacement + text[end:]
        return text

    def error(self, kind: str, message: str) -> InputError:
        if kind == "BindingError":
            return InputError(
                f"{self._source} uses a parameter where only a variable may stand: after AS, in BOUND or VALUES, or "
                "(unless it is an IRI) in a CONSTRUCT template. Write BIND($parameter AS ?other) and use ?other."
            )
        if place := _PLACE.match(message):
            return self._at(int(place[1]), int(place[2]), f"Syntax error at or just before here{_reason(place[3])}.")
        return InputError(f"{self._source} cannot run: {message}. `hrmatch sparql --help` lists the functions.")

    def _at(self, line: int, column: int, problem: str) -> InputError:
        text = "".join(self.text.split("\n")[line - 1 : line]).replace("\t", " ")
        start = max(column - 80, 0)
        shown = f"  {text[start : column + 30]}\n  {' ' * (column - 1 - start)}^"
        return InputError(f"{self._source}, line {line}, column {column}: {problem}\n{shown}")


def _reason(expected: str) -> str:
    """The parser lists the tokens that it tried, which seldom help, and among them any fault that it can name."""
    named = re.findall(r"[A-Z][a-z]+ [A-Za-z ]+", expected)
    return f": {named[0].strip()}" if named else ""
