"""The verbs of personal data: erase, export_person and log."""

import datetime
import re
from collections.abc import Sequence
from typing import IO, overload

from msgspec import Struct

from hrmatch.errors import InputError
from hrmatch.profiles import Kind
from hrmatch.store import log
from hrmatch.store.erasure import PENDING
from hrmatch.store.log import Logged
from hrmatch.store.snapshot import Snapshot
from hrmatch.workspace.browsing import title_of
from hrmatch.workspace.decisions import Decision, decision_of
from hrmatch.workspace.outputs import opened
from hrmatch.workspace.session import Day, Session, StrPath, day_of, kind_of

_AGE = re.compile(r"(\d{1,4}) ?(d|days?|w|weeks?|m|months?|y|years?)")
_UNITS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}


class Erased(Struct, frozen=True):
    erased: tuple[str, ...]


class Aged(Struct, frozen=True):
    """`added` is the day on which the record's present version was imported."""

    id: str
    title: str
    added: datetime.date


class Privacy(Session):
    def erase(self, kind: str, *ids: str, older_than: Day = None) -> Erased:
        """Remove records for good: afterwards no file of the workspace holds any of them.

        With `older_than`, those records go that `older_than()` lists; with ids as well, only those among them.
        """
        from hrmatch.workspace.notes import mask_names

        own, cutoff = kind_of(kind), None if older_than is None else cutoff_of(older_than)
        self.store.connection  # noqa: B018 (a missing workspace is an error, and is not created)
        with self.store.writing(urgent=True) as writer:
            chosen = list(dict.fromkeys(ids))
            if cutoff:
                old = _added_before(self.store.snapshot(), own, cutoff)
                chosen = [id for id in chosen or old if id in old]
            if chosen and own == "cv":
                mask_names(self.store.journal, self.store.snapshot(), chosen)
            if chosen:
                writer.erase(own, chosen)
        return Erased(tuple(chosen))

    def older_than(self, kind: str, age: datetime.date | str) -> Sequence[Aged]:
        """The records imported before a day, or more than an age such as "24m" ago, oldest first."""
        own, cutoff = kind_of(kind), cutoff_of(age)
        self._finish_erasure()
        with self.store.reading() as snapshot:
            return [
                Aged(id, title_of(snapshot.profile(own, id), snapshot.taxonomy), added)
                for id, added in _added_before(snapshot, own, cutoff).items()
            ]

    def export_person(self, cv: str, output: StrPath | IO[bytes]) -> Sequence[str]:
        """Write all that is held on one person, and nothing on anyone else, as a ZIP archive. Returns its files."""
        import zipfile

        from hrmatch.workspace.dossier import dossier

        self._finish_erasure()
        with self.store.reading() as snapshot:
            files = dossier(self.store, snapshot, cv)
        with opened(output) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return list(files)

    @overload
    def log(self, number: int) -> Decision: ...

    @overload
    def log(
        self,
        *,
        job: str | None = None,
        cv: str | None = None,
        user: str | None = None,
        action: str | None = None,
        since: Day = None,
        until: Day = None,
        before: int | None = None,
        limit: int | None = 50,
    ) -> Sequence[Logged]: ...

    def log(
        self,
        number: int | None = None,
        *,
        job: str | None = None,
        cv: str | None = None,
        user: str | None = None,
        action: str | None = None,
        since: Day = None,
        until: Day = None,
        before: int | None = None,
        limit: int | None = 50,
    ) -> Decision | Sequence[Logged]:
        """One past decision as it was given, or the entries, newest first.

        `job` and `cv` keep the entries that name that record anywhere, and `before` those of lower numbers.
        """
        if action is not None and action not in log.ACTIONS:
            raise InputError(f"{action!r} is no action. Choose from {', '.join(log.ACTIONS)}.")
        if any(value is not None and not 0 < value < 1 << 63 for value in (limit, before)):
            raise InputError("`limit` and `before` must be positive, and of at most 18 digits.")
        self._finish_erasure()
        with self.store.reading() as snapshot:
            if number is not None:
                return decision_of(*log.entry(self.store.journal, number))
            given: dict[Kind, str | None] = {"job": job, "cv": cv}
            names = {kind: id for kind, id in given.items() if id is not None}
            for kind, id in names.items():
                snapshot.require(kind, [id])
            first, last = (day_of(day) if day else None for day in (since, until))
            return log.find(
                self.store.journal, names, user=user, action=action, since=first, until=last, before=before, limit=limit
            )

    def _finish_erasure(self) -> None:
        """Taking the writer's lock completes an erasure that was cut short."""
        if (self.path / PENDING).exists():
            with self.store.writing(urgent=True):
                pass


def cutoff_of(age: datetime.date | str) -> datetime.date:
    """The first day whose records are kept. Only a full date will do, since a guess here erases people."""
    from dateutil.relativedelta import relativedelta

    today, text = datetime.date.today(), str(age if isinstance(age, str) else day_of(age)).strip().lower()
    try:
        if found := _AGE.fullmatch(text):
            return today - relativedelta(**{_UNITS[found[2][0]]: int(found[1])})
        day = datetime.datetime.strptime(text, "%Y-%m-%d").date()
    except ValueError as error:
        raise InputError(f"{age!r} is no age and no date. Write 90d, 6w, 24m, 2y or YYYY-MM-DD.") from error
    if day > today:
        raise InputError(f"{day} is in the future, so every record is older. Give a past date, or an age such as 24m.")
    return day


def _added_before(snapshot: Snapshot, kind: Kind, day: datetime.date) -> dict[str, datetime.date]:
    query = "SELECT id, added FROM records WHERE kind = ? AND added < ? ORDER BY added, id"
    rows = snapshot.connection.execute(query, (kind, day.isoformat()))
    return {id: datetime.date.fromisoformat(added) for id, added in rows}
