"""The HTTP API: the verbs of `Workspace` under their own names, and the SPARQL protocol."""

from hrmatch.web.api import description, matching, oversight, planning, querying, records, tuning
from hrmatch.web.api.verbs import router

__all__ = ["description", "matching", "oversight", "planning", "querying", "records", "router", "tuning"]
