"""Each kind of result as a report."""

from collections import Counter
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

from hrmatch.errors import InputError
from hrmatch.planning.results import Addition, Assignment, MarketGaps, PairGaps, PersonGaps, Plan, Sector, VacancyGaps
from hrmatch.reports.report import Amount, Bars, Lines, Report, Share, Table

_CHARTED = 15
_OBJECTIVES = {"score": "the greatest total score", "placements": "the most placements", "stable": "a stable matching"}


@singledispatch
def report_of(result: Any) -> Report:
    """Shortlists belong to a layer above this one, so they are known by their shape."""
    if not hasattr(result, "excluded"):
        raise InputError(f"A {type(result).__name__} has no report. Save a shortlist, gaps, a plan or an assignment.")
    matches = result.results
    of_jobs = len({match.job for match in matches}) > 1
    subject = f" for {matches[0].cv if of_jobs else matches[0].job}" if matches else ""
    notes = [f"{result.excluded} left out for failing a hard constraint."]
    notes += [] if result.exact else ["The pool was narrowed before scoring; --exact scores every pair."]
    headings = ("#", "CV", "Job", "Score", "Title", "Meets", "Partly meets", "Lacks", "To confirm", "Warnings")
    rows = [
        (n, m.cv, m.job, m.score, m.title, *map("; ".join, (m.met, m.partly_met, m.missing, m.unconfirmed, m.warnings)))
        for n, m in enumerate(matches, 1)
    ]
    best = matches[: 2 * _CHARTED]
    chart = Bars("Score", [m.job if of_jobs else m.cv for m in best], {"Score": [round(m.score, 3) for m in best]})
    return Report(f"Shortlist{subject}", notes, [Table("Shortlist", headings, rows)], [chart], result.warnings)


def _plus(additions: Sequence[Addition]) -> str:
    return " + ".join(addition.label for addition in additions)


def _some(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def _count(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


@report_of.register
def _pair(found: PairGaps) -> Report:
    verdict = found.verdict
    figures = f"Score {verdict.score:.3f}; qualifying takes {found.threshold:.0%} of the required price."
    if verdict.qualifies:
        notes = [f"Qualifies, covering {verdict.coverage:.0%} of what is required.", figures]
    else:
        notes = [f"Does not qualify: {'; '.join(verdict.blockers)}.", figures]
        notes += [] if found.sets else ["No addition to the CV's items would change that."]
    notes += [f"To confirm: {', '.join(verdict.unconfirmed)}."] if verdict.unconfirmed else []
    gaps = [
        (
            g.need,
            "yes" if g.counts else "no, preferred" if g.priority == "preferred" else "no, unsure link",
            g.status,
            g.have,
            Share(g.met),
            g.cost,
            "; ".join(g.notes),
        )
        for g in found.gaps
    ]
    sets = [(_plus(own.additions), Amount(own.effort), Share(own.coverage), own.score) for own in found.sets]
    tables = [
        Table("Missing or too low", ("Requirement", "Counts", "Gap", "Has", "Met", "Cost", "Notes"), gaps, True),
        Table("Cheapest ways to qualify", ("Add", "Effort", "Coverage then", "Score then"), sets, True),
    ]
    return Report(f"Gaps of {found.cv} for {found.job}", notes, tables, (), found.warnings)


@report_of.register
def _person(found: PersonGaps) -> Report:
    now = found.qualifies_for
    notes = [f"Qualifies for {_count(len(now), 'open vacancy', 'open vacancies')}{': ' * bool(now)}{_some(now)}."]
    notes += [] if found.skyline else ["No one, two or three additions open another."]
    skyline = [(_plus(own.additions), Amount(own.effort), own.gained, _some(own.jobs)) for own in found.skyline]
    nearby = [(own.label, Share(own.coverage), own.openings, ", ".join(own.missing)) for own in found.occupations]
    tables = [
        Table("What opens the most vacancies", ("Add", "Effort", "Vacancies gained", "Which"), skyline, True),
        Table("Occupations within reach", ("Occupation", "Skills held", "Openings", "Lacks"), nearby, True),
    ]
    points = [(own.effort, own.gained) for own in found.skyline]
    chart = Lines("Vacancies gained by effort", "Effort", "Vacancies", {"Skyline": points})
    return Report(f"Gaps of {found.cv}", notes, tables, [chart], found.warnings)


@report_of.register
def _vacancy(found: VacancyGaps) -> Report:
    notes = [
        f"{_count(found.qualified, 'person qualifies', 'people qualify')}, for {_count(found.openings, 'opening')}."
    ]
    notes += [] if found.relaxations else ["No one or two relaxations bring more."]
    rows = [("; ".join(own.changes), own.more, own.fewer, _some(own.cvs, 3)) for own in found.relaxations]
    table = Table("Relaxations", ("Change", "More", "Fewer", "Who"), rows, True)
    chart = Bars("More candidates", [row[0] for row in rows], {"More": [row[1] for row in rows]})
    return Report(f"Gaps of the vacancy {found.job}", notes, [table], [chart], found.warnings)


def _sectors(title: str, heading: str, sectors: Sequence[Sector]) -> Table:
    rows = [(s.name, s.openings, s.unfilled, s.people, s.qualified, ", ".join(s.lacking)) for s in sectors]
    return Table(title, (heading, "Openings", "Unfilled", "People", "Qualified", "Near misses lack"), rows)


@report_of.register
def _market(found: MarketGaps) -> Report:
    notes = [
        f"{_count(found.people, 'person', 'people')} and {_count(found.openings, 'opening')} in "
        f"{_count(found.vacancies, 'vacancy', 'vacancies')}. Qualified people can fill {found.fillable:,} at once.",
        f"A near miss covers at least {found.near:.0%} of what a vacancy requires, but does not qualify. "
        "Converted are those whom the one skill would qualify.",
    ]
    skills = [(s.label, s.openings, s.unfilled, s.people, s.near_misses, s.converted) for s in found.skills]
    branches = [(b.label, b.openings, b.unfilled, b.people) for b in found.branches]
    tables = [
        Table("Skills to teach", ("Skill", "Openings", "Unfilled", "People", "Near misses", "Converted"), skills),
        Table("By branch of the taxonomy", ("Branch", "Openings", "Unfilled", "People"), branches),
        _sectors("By ISCO group", "Group", found.groups),
        _sectors("By place", "Place", found.places),
    ]
    top, groups = found.skills[:_CHARTED], found.groups[:_CHARTED]
    by_skill = {"Unfilled openings": [s.unfilled for s in top], "Near misses converted": [s.converted for s in top]}
    by_group = {name: [getattr(g, name.lower()) for g in groups] for name in ("Openings", "Unfilled", "People")}
    charts = [
        Bars("Skills to teach", [s.label for s in top], dict(by_skill)),
        Bars("Demand and supply by ISCO group", [g.name for g in groups], dict(by_group)),
    ]
    return Report("Market gaps", notes, tables, charts, found.warnings)


@report_of.register
def _plan(plan: Plan) -> Report:
    each = f", {Amount(plan.cost_per_placement)} each" if plan.cost_per_placement is not None else ""
    notes = [
        f"Spending {Amount(plan.cost)} adds {_count(plan.additional, 'placement')}{each}, "
        f"to the {plan.baseline:,} that need no training.",
        f"Buying the most commonly missing skills would spend {Amount(plan.rule_cost)} "
        f"and add {plan.rule_additional:,}.",
        f"Optimality gap {plan.gap:.1%}, relative to a proved bound of {plan.bound:,} on {plan.gap_relative_to}.",
        *(["There are no courses, so prices are insertion costs."] if plan.priced_by != "catalogue" else []),
        plan.caveat,
    ]
    bought = [(own.course, own.title, own.seats, own.runs, Amount(own.cost)) for own in plan.purchases]
    trainees = [
        (
            t.cv,
            ", ".join(t.courses),
            t.days and Amount(t.days),
            t.job,
            Share(t.coverage_before),
            Share(t.coverage_after),
            ", ".join(t.unconfirmed),
        )
        for t in plan.trainees
    ]
    curve = [(Amount(own.budget), Amount(own.cost), own.additional, own.bound) for own in plan.curve]
    tables = [
        Table("Courses to buy", ("Course", "Title", "Seats", "Runs", "Cost"), bought, True),
        Table("Who takes what", ("CV", "Courses", "Days", "Job", "Covers now", "Then", "Confirm first"), trainees),
        Table("By budget", ("Budget", "Spent", "Additional placements", "At most"), curve, True),
    ]
    series = {
        "Plan": [(own.budget, own.additional) for own in plan.curve],
        "Proved bound": [(own.budget, own.bound) for own in plan.curve],
        "Most commonly missing skills": [(plan.budget, plan.rule_additional)],
    }
    chart = Lines("Additional placements by budget", "Budget", "Placements", dict(series))
    return Report(f"Training plan for a budget of {Amount(plan.budget)}", notes, tables, [chart], plan.warnings)


@report_of.register
def _assignment(found: Assignment) -> Report:
    placed, mean = found.results, found.total_score / max(len(found.results), 1)
    notes = [
        f"{len(placed):,} of {_count(found.openings, 'opening')} filled, {sum(p.qualifies for p in placed):,} by "
        f"people who qualify. Total score {found.total_score:,.3f}, mean {mean:.3f}.",
        *([] if found.exact else [f"Pairs were pruned; no total exceeds {found.bound:,.3f}. --exact finds the best."]),
    ]
    rows = [(p.job, p.cv, p.score, "yes" if p.qualifies else "no", "yes" if p.pinned else "") for p in placed]
    moved = [(p.cv, p.job, p.score, p.best_job, p.best_score, p.reason) for p in placed if p.best_job]
    waiting = sorted(found.unplaced, key=lambda own: -(own.best_score or 0))
    reasons = Counter("their vacancies went to others" if own.best_job else own.reason for own in waiting)
    notes += [f"Unplaced, {count:,}: {reason}." for reason, count in reasons.items()]
    tables = [
        Table("Placements", ("Job", "CV", "Score", "Qualifies", "Pinned"), rows, True),
        Table("Not at their best match", ("CV", "Job", "Score", "Best job", "Its score", "Why"), moved),
        Table(
            "Unplaced",
            ("CV", "Best job", "Score", "Why"),
            [(u.cv, u.best_job, u.best_score, u.reason) for u in waiting],
        ),
        Table(
            "Placements against fit", ("Placements", "Mean score"), [(f.placements, f.mean_score) for f in found.front]
        ),
    ]
    series = {"Front": [(f.placements, f.mean_score) for f in found.front], "This assignment": [(len(placed), mean)]}
    chart = Lines("Placements against mean fit", "Placements", "Mean score", dict(series))
    return Report(f"Assignment: {_OBJECTIVES[found.objective]}", notes, tables, [chart], found.warnings)
