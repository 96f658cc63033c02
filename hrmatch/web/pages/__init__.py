"""The pages, a module for each part of the application."""

from hrmatch.web.pages import (
    costs,
    decisions,
    frame,
    intake,
    lists,
    market,
    pairs,
    progress,
    queries,
    records,
    shortlists,
)

ROUTERS = tuple(
    module.router
    for module in (shortlists, pairs, lists, records, intake, market, costs, queries, decisions, progress, frame)
)
