"""Hard constraints, the applicant's criteria and seniority, for rows of a pool against one offer."""

import datetime
from collections.abc import Callable
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np

from hrmatch.arrays import ragged_take
from hrmatch.profiles import SENIORITIES, Profile
from hrmatch.scoring.costs import Calibration
from hrmatch.scoring.pool import TERMS, UNKNOWN, Pool, terms_row, text_key

Side = Literal["employer", "applicant"]

_EARTH_KM = 6371.0


class Status(IntEnum):
    UNSET = 0  # neither side sets this constraint
    PASS = 1
    UNKNOWN = 2
    FAIL = 3


class Check(NamedTuple):
    name: str
    side: Side
    statuses: np.ndarray


def status(known: np.ndarray | bool, passes: np.ndarray | bool) -> np.ndarray:
    return np.where(known, np.where(passes, Status.PASS, Status.FAIL), Status.UNKNOWN)


def best_per_row(pool: Pool, table: str, rows: np.ndarray, value_at: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The greatest value at each row's places in a ragged table; NaN where it has none."""
    places, starts = ragged_take(pool.arrays[f"{table}_starts"], rows)
    best = np.full(len(rows), np.nan)
    np.fmax.at(best, np.repeat(np.arange(len(rows)), np.diff(starts)), value_at(places))
    return best


class OfferTerms:
    """A mismatch is NaN where a side is silent; the scorer puts the prior in its place."""

    def __init__(self, job: Profile, calibration: Calibration, as_of: datetime.date) -> None:
        self._job, self._calibration, self._as_of = job, calibration, as_of
        self._own = np.array([terms_row(job)], TERMS)[0]
        self.pay = self._own["pay_max"]

    def can_exclude(self, pool: Pool) -> bool:
        terms = self._job.terms
        stated = (terms.expires, terms.radius_km, terms.right_to_work or None, terms.min_seniority)
        return any(term is not None for term in stated) or pool.states_terms

    def checks(self, pool: Pool, rows: np.ndarray) -> list[Check]:
        terms, theirs = self._job.terms, pool.terms[rows]
        km, offered = self.kilometres(theirs), self._offered(theirs)
        checks = []
        if terms.expires:
            checks.append(
                Check("vacancy open", "employer", status(True, np.full(len(rows), terms.expires >= self._as_of)))
            )
        if terms.radius_km is not None:
            checks.append(Check("place", "employer", status(~np.isnan(km), km <= terms.radius_km)))
        if terms.right_to_work:
            accepted = [text_key(country) for country in terms.right_to_work]
            allowed = best_per_row(pool, "right", rows, lambda at: np.isin(pool.arrays["rights"][at], accepted))
            checks.append(Check("right to work", "employer", status(~np.isnan(allowed), allowed == 1)))
        if terms.min_seniority:
            stated, floor = theirs["stated_seniority"], SENIORITIES.index(terms.min_seniority)
            checks.append(Check("seniority", "employer", status(stated != UNKNOWN, stated >= floor)))
        for name, limit, verdict in (
            ("travel", theirs["radius"], status(~np.isnan(km), km <= theirs["radius"])),
            ("pay", theirs["pay_min"], status(~np.isnan(offered), offered >= theirs["pay_min"])),
        ):
            checks.append(Check(name, "applicant", np.where(np.isnan(limit), Status.UNSET, verdict)))
        return checks

    def kilometres(self, theirs: np.ndarray) -> np.ndarray:
        """The haversine distance; zero for remote work, or for one place name without coordinates."""
        if self._job.terms.remote:
            return np.zeros(len(theirs))
        lat, own_lat = np.radians(theirs["lat"]), np.radians(self._own["lat"])
        across = np.sin(np.radians(theirs["lon"] - self._own["lon"]) / 2) ** 2
        chord = np.sin((lat - own_lat) / 2) ** 2 + np.cos(lat) * np.cos(own_lat) * across
        km = 2 * _EARTH_KM * np.arcsin(np.sqrt(np.minimum(chord, 1)))
        same_name = (theirs["place"] == self._own["place"]) & (self._own["place"] != 0)
        return np.where(np.isnan(km) & same_name, 0.0, km)

    def _offered(self, theirs: np.ndarray) -> np.ndarray:
        """The top of the offer's yearly pay, where the currencies allow a comparison."""
        currency = self._own["currency"]
        comparable = (theirs["currency"] == currency) | (theirs["currency"] == 0) | (currency == 0)
        return np.where(comparable, self.pay, np.nan)

    def mismatches(self, pool: Pool, rows: np.ndarray) -> dict[str, np.ndarray]:
        theirs = pool.terms[rows]
        hoped = np.fmax(theirs["pay_max"], theirs["pay_min"])
        radius = np.where(np.isnan(theirs["radius"]), self._calibration.far_km, theirs["radius"])
        return {
            "seniority": self.seniority(theirs["seniority"]),
            "pay": np.clip(2 * (hoped - self._offered(theirs)) / np.maximum(hoped, 1), 0, 1),
            "distance": np.minimum(self.kilometres(theirs) / np.maximum(radius, 1), 1),
            **{
                name: np.where(
                    (theirs[name] == 0) | (self._own[name] == 0), np.nan, theirs[name] & self._own[name] == 0
                )
                for name in ("hours", "contract")
            },
        }

    def seniority(self, theirs: np.ndarray) -> np.ndarray:
        if self._job.seniority is None:
            return np.zeros(len(theirs))
        steps = (self._job.seniority - np.arange(len(SENIORITIES))) / 3
        by_rank = np.minimum(steps**2, 1) * np.where(steps >= 0, 1, self._calibration.overqualified)
        return np.append(by_rank, np.nan)[theirs]  # UNKNOWN, being -1, picks the last
