"""The terms of a vacancy, or those that an applicant wants: place, pay, hours and the like."""

import datetime
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

Hours = Literal["full-time", "part-time"]
Contract = Literal["permanent", "temporary", "freelance", "internship", "apprenticeship"]
Seniority = Literal["trainee", "junior", "mid", "senior", "manager", "head"]
Period = Literal["hour", "day", "week", "month", "year"]
Amount = Annotated[float, Meta(ge=0, le=1e12)]

HOURS: tuple[Hours, ...] = get_args(Hours)
CONTRACTS: tuple[Contract, ...] = get_args(Contract)
SENIORITIES: tuple[Seniority, ...] = get_args(Seniority)
PERIODS_A_YEAR: dict[Period, int] = {"hour": 2080, "day": 260, "week": 52, "month": 12, "year": 1}


class Place(Struct, frozen=True, omit_defaults=True):
    name: str = ""
    lat: Annotated[float, Meta(ge=-90, le=90)] | None = None
    lon: Annotated[float, Meta(ge=-180, le=180)] | None = None


class Pay(Struct, frozen=True, omit_defaults=True):
    """A vacancy's range; for a person, the least they accept (`min`) and what they hope for (`max`)."""

    min: Amount | None = None
    max: Amount | None = None
    currency: str = ""
    period: Period = "year"


class Terms(Struct, frozen=True, omit_defaults=True):
    """Whatever is empty or None is unknown."""

    place: Place | None = None
    radius_km: Amount | None = None  # how far a person will travel, or how near an employer wants them
    remote: bool = False
    pay: Pay | None = None
    hours: tuple[Hours, ...] = ()
    contract: tuple[Contract, ...] = ()
    seniority: Seniority | None = None
    min_seniority: Seniority | None = None  # a vacancy's hard floor
    right_to_work: tuple[str, ...] = ()  # countries where a person may work, or that a vacancy accepts
    expires: datetime.date | None = None  # a vacancy's last day
    openings: Annotated[int, Meta(ge=0, le=1_000_000)] = 1


class CourseTerms(Struct, frozen=True, omit_defaults=True):
    price: Amount
    per: Literal["seat", "run"] = "seat"
    seats: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None  # in all, or in one run if priced per run
    days: Amount | None = None
    prerequisites: tuple[str, ...] = ()  # labels or URIs of concepts, a level allowed: "German A2"
