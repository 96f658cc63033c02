"""What the requests have in common. No field of any request names a file."""

import datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import Depends, UploadFile
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from hrmatch.documents import Upload
from hrmatch.scoring.costs import Costs
from hrmatch.web.service import Service
from hrmatch.web.uploads import uploaded

AnyKind = Literal["cv", "cvs", "job", "jobs", "course", "courses"]
Count = Annotated[int, Field(ge=1, le=10_000)]
Day = Annotated[datetime.date, Field(ge=datetime.date(1900, 1, 1), le=datetime.date(2999, 12, 31))]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Phrase = Annotated[str, Field(max_length=2000)]
Grades = Annotated[dict[str, dict[str, int]], Field(description="By job, each CV's grade.")]


class Asked(BaseModel):
    """A misspelt field is refused: passing over it would answer another question."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _whole_characters(cls, given: Any) -> Any:
        try:
            msgspec.json.encode(given)
        except (UnicodeEncodeError, RecursionError):
            raise ValueError("it holds half of a Unicode character, or is nested too deeply") from None
        return given

    def options(self, service: Service) -> dict[str, Any]:
        """The verb's keywords."""
        return dict(self)


class CostsRequest(Asked):
    costs: str | None = Field(None, description="A preset or a saved model. Default: the one in use.")
    changes: dict[str, dict[str, Any]] = Field({}, description='Values laid over it: {"employer": {"role": 0}}.')

    @field_validator("changes")
    @classmethod
    def _known_tables(cls, changes: dict[str, Any]) -> dict[str, Any]:
        tables = [name for name in Costs.__struct_fields__ if name != "name"]
        if changes.keys() - tables:
            raise ValueError(f"a model's tables are {', '.join(tables)}")
        return changes

    def model(self, service: Service) -> Costs:
        start = service.costs(self.costs)
        if not self.changes:
            return start
        return msgspec.structs.replace(start.changed(**self.changes), name=f"{start.name} (changed)")

    def options(self, service: Service) -> dict[str, Any]:
        return {name: value for name, value in self if name != "changes"} | {"costs": self.model(service)}


class ScoringRequest(CostsRequest):
    as_of: Day | None = None


class PairRequest(ScoringRequest):
    job: str
    cv: str


async def _files(files: list[UploadFile]) -> list[Upload]:
    return await uploaded(files)


Files = Annotated[list[Upload], Depends(_files)]
