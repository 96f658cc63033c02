"""What to call a record. A CV's id is often its owner's name, so each also has a pseudonym."""

import hashlib
import secrets
from functools import cached_property

from hrmatch.errors import NotFoundError
from hrmatch.profiles import Kind
from hrmatch.workspace.browsing import title_of
from hrmatch.workspace.session import Session

_KEY = "pseudonyms.key"
_BYTES = 10
_REMEMBERED = 50_000


class Names:
    """A pseudonym is a keyed hash of the id. It lasts as long as the workspace, and no list of them is stored."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._given: dict[str, str] = {}

    @cached_property
    def _key(self) -> bytes:
        from filelock import FileLock

        path = self._session.path / _KEY
        with FileLock(f"{path}.lock", mode=0o600):
            if not (path.exists() and path.stat().st_size):
                path.touch(0o600)
                path.write_bytes(secrets.token_bytes(32))
            return path.read_bytes()

    def _hashed(self, id: str) -> str:
        return hashlib.blake2s(id.encode(), key=self._key, digest_size=_BYTES).hexdigest()

    def pseudonym(self, id: str) -> str:
        if len(self._given) > _REMEMBERED:
            self.forget()
        pseudonym = self._hashed(id)
        self._given[pseudonym] = id
        return pseudonym

    def starting_with(self, start: str) -> list[str]:
        """The ids of the CVs whose pseudonym starts so."""
        with self._session.store.reading() as snapshot:
            return [id for id in snapshot.ids("cv") if self._hashed(id).startswith(start)]

    def id_of(self, pseudonym: str) -> str:
        known = self._given.get(pseudonym)
        found = [known] if known else self.starting_with(pseudonym) if len(pseudonym) == 2 * _BYTES else []
        if not found:
            raise NotFoundError("There is no such candidate. The CV may have been erased.")
        return found[0]

    def name(self, kind: Kind, id: str) -> str | None:
        """A person's name or a vacancy's title, else the id; None if the record is gone."""
        with self._session.store.reading() as snapshot:
            try:
                if kind == "cv":
                    return snapshot.stored(kind, id).record.name or id
                return title_of(snapshot.profile(kind, id), snapshot.taxonomy) or id
            except NotFoundError:
                return None

    def forget(self) -> None:
        self._given = {}
