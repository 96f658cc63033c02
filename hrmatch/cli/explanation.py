"""An explanation in a caseworker's words."""

from typing import TYPE_CHECKING

from hrmatch.cli.output import say, shortened, table

if TYPE_CHECKING:
    from hrmatch.scoring.explanation import Edit, Explanation

_MEANINGS = {
    "surplus": "what was not asked for",
    "vagueness": "the advert asks for little",
    "evidence": "passages that show each requirement",
    "role": "being this kind of worker",
    "lexical": "the advert's own words",
    "wishes": "the occupations wished for",
}
_MARKS = {"match": ("✓", "green"), "substitute": ("~", "yellow"), "insert": ("✗", "red")}
_QUOTE = 130


def print_explanation(found: "Explanation", most: int | None) -> None:
    say(f"CV {found.cv} for job {found.job}: score {found.score:.3f}", bold=True)
    for constraint in (c for c in found.constraints if c.status == "fail"):
        say(
            f"Excluded ({constraint.name}): {constraint.detail}. The score would be {found.score_if_eligible:.3f}.",
            fg="red",
        )
    if found.constraints:
        say()
        table(
            ["Hard constraint", "Set by", "Status", ""],
            [(c.name, c.side, c.status, c.detail) for c in found.constraints],
        )
    say()
    _print_criteria(found)
    say(
        f"\nRequirements: the edits cost {found.distance:.2f}, of a full price of {found.price:.2f}",
        bold=True,
    )
    needs = sorted((edit for edit in found.alignment if edit.need), key=lambda edit: -edit.price)
    for edit in needs[:most]:
        _print_edit(edit)
    if rest := needs[len(needs[:most]) :]:
        say(f"  {len(rest)} lighter requirements cost {sum(edit.cost for edit in rest):.2f}; --all prints them.")
    if extras := [f"{edit.have} ({edit.cost:+.2f})" for edit in found.alignment if not edit.need and edit.cost]:
        say(f"  Not asked for: {', '.join(extras)}")
    if found.evidence:
        say("\nThe closest passages", bold=True)
    for evidence in found.evidence[: most and 5]:
        say(f"  Advert: {shortened(evidence.asked, _QUOTE)}")
        say(f"      CV: {shortened(evidence.passage, _QUOTE)} ({evidence.similarity:.2f})")
    if found.questions:
        say("\nTo ask", bold=True)
        say("\n".join(f"  {question}" for question in found.questions))


def _print_criteria(found: "Explanation") -> None:
    shown = sorted(
        (c for c in found.criteria if c.penalty and not (c.assumed and c.side == "applicant")),
        key=lambda c: -c.penalty,
    )
    rows: list[tuple] = [
        (
            c.name,
            c.side,
            c.mismatch,
            c.penalty,
            "assumed: not stated" if c.assumed else c.note or _MEANINGS.get(c.name, ""),
        )
        for c in shown
    ]
    if silent := [c for c in found.criteria if c.assumed and c.side == "applicant"]:
        names = ", ".join(c.name for c in silent)
        rows.append(
            (
                "not stated",
                "applicant",
                silent[0].mismatch,
                sum(c.penalty for c in silent),
                f"assumed: {names}",
            )
        )
    sides = {side: sum(c.penalty for c in found.criteria if c.side == side) for side in ("employer", "applicant")}
    table(["Criterion", "Side", "Mismatch", "Penalty", ""], rows)
    say(f"Penalties: employer {sides['employer']:.3f}, applicant {sides['applicant']:.3f}. Score = exp(-their sum).")


def _described(label: str | None, *details: str | None) -> str:
    given = ", ".join(filter(None, details))
    return f"{shortened(label or '', 90)} ({given})" if given else shortened(label or "", 90)


def _print_edit(edit: "Edit") -> None:
    mark, colour = _MARKS[edit.op]
    preferred = "preferred" if edit.priority == "preferred" else None
    need = _described(edit.need, edit.need_level, f"{edit.need_months} months" if edit.need_months else None, preferred)
    have = _described(edit.have, edit.have_level, f"{edit.have_months} months" if edit.have_months else None)
    outcome = f"has {have}" if edit.have else "not found"
    say(
        f"{mark} Needs {need}; {outcome}; costs {edit.cost:.2f} of {edit.price:.2f}",
        fg=colour,
    )
    if edit.have_passage:
        say(f'    "{shortened(edit.have_passage, _QUOTE)}"')
    details = [*([f"by {' > '.join(edit.path)}"] if len(edit.path) > 1 else []), *edit.notes]
    if details:
        say(f"    {'; '.join(details)}", dim=True)
