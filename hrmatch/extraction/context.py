"""What the words around a link say of it: denial, priority, level, duration and alternatives."""

import re
from collections.abc import Sequence
from itertools import pairwise

from hrmatch.extraction.dates import durations
from hrmatch.extraction.levels import find_levels
from hrmatch.extraction.linker import Link
from hrmatch.extraction.passages import segments
from hrmatch.extraction.patterns import cue
from hrmatch.profiles import Priority


def segment_at(text: str, place: int) -> tuple[int, int]:
    return next((span for span in segments(text) if place < span[1]), (0, len(text)))


def is_denied(text: str, link: Link) -> bool:
    """ "No payroll duties", "no experience of A, B or C" and "a degree is not required" deny."""
    if not cue("denial").search(text) and not cue("trailing_denial").search(text):
        return False
    if not link.named:
        return bool(cue("trailing_denial").search(text) or cue("denial").search(" ".join(text.split()[:4])))
    start, end = segment_at(text, link.start)
    if cue("trailing_denial").search(text, link.start, end):
        return not cue("preferred").search(text, link.end)
    for denial in cue("denial").finditer(text, 0, link.start):
        between = text[denial.end() : link.start]
        if denial.start() >= start and len(between.split()) <= 7:
            return True
        in_list = re.fullmatch(r"[^;:]*", between) and not cue("contrast").search(between)
        if in_list and len(between.split()) <= 9 and cue("alternative").search(text, start, end):
            return not cue("preferred").search(text, start, end)
    return False


def priority_at(text: str, place: int, usual: Priority) -> Priority:
    """A cue holds for its own clause, and for a list that it opens or closes."""
    cues = sorted(
        (match.start(), match.end(), priority)
        for priority in ("preferred", "required")
        for match in cue(priority).finditer(text)
    )
    cues = [c for c in cues if not any(o[0] < c[0] < o[1] for o in cues)]
    start, end = segment_at(text, place)
    own = [c for c in cues if start <= c[0] < end]
    closing = [c for c in own or cues if c[0] > place and _closes(text, c[1])]
    opening = [c for c in own or cues if c[0] <= place and (own or not _closes(text, c[1]))]
    chosen = closing[:1] if closing and (own or not opening) else opening[-1:]
    return chosen[0][2] if chosen else usual  # type: ignore[return-value]


def _closes(text: str, end: int) -> bool:
    rest = text[end:].lstrip()
    return rest[:1] in ",;.)!" or any(cue(name).match(rest) for name in ("conjunction", "contrast", "purpose"))


def level_at(text: str, link: Link, peers: Sequence[Link]) -> int | None:
    """The level beside a language or skill: "German (B2)", "fluent English and Dutch", "advanced Excel"."""
    if link.facet not in ("languages", "skills") or not link.named:
        return None
    levels = [level for level in find_levels(text, link.facet) if not link.start <= level.start < link.end]
    if not levels:
        return None
    if link.facet == "skills":
        before = [v for v in levels if _leads_to_skill(text[v.end : link.start])]
        after = [v for v in levels if v.start > link.end and _follows_skill(text[link.end : v.start], text[v.end :])]
        return (before + after)[0].value if before + after else None
    others = [peer for peer in peers if peer.facet == "languages" and peer.start != link.start]
    following = min((peer.start for peer in others if peer.start > link.start), default=len(text))
    start, end = segment_at(text, link.start)
    after = [v for v in levels if link.end <= v.start < following]
    leads = levels[0].start < min(peer.start for peer in (link, *others))
    coded = [v for v in after if text[v.end - 1].isdigit() and v.start < end]
    attached = [v for v in after if following == len(text) or re.search(r"\W\w*\W|\)", text[v.end : following])]
    earlier = [v for v in levels if v.end <= link.start]
    own = [v for v in earlier if v.start >= start and not any(v.start < peer.start < link.start for peer in others)]
    trailing = [v for v in levels if link.end <= v.start < end]
    preferences = (coded, own[-1:], earlier[-1:]) if leads else (coded, attached, own[-1:], after, trailing)
    return next((found[0].value for found in preferences if found), None)


def _leads_to_skill(gap: str) -> bool:
    return gap[:1].isspace() and (len(gap) == 1 or bool(cue("level_in").fullmatch(gap[1:])))


def _follows_skill(gap: str, rest: str) -> bool:
    """As in "Excel (advanced)", and in "Excel avancé" when nothing comes after it."""
    return gap.strip() in ("(", ":", "–", "-") or (gap == " " and rest[:1] in ",;.)")


def months_at(text: str, link: Link) -> int | None:
    """The duration that governs a link: "3 years of Java or Go", "Java (3 years)"."""
    found = durations(text)
    for months, (start, _) in found:
        gap = text[link.end : start].strip()
        if start >= link.end and (gap in ("(", ":", "–", "-") or cue("lasting").fullmatch(gap)):
            return months
    before = [(months, end) for months, (_, end) in found if end <= link.start and text[end : end + 1] not in ")"]
    if before and len(text[before[-1][1] : link.start].split()) <= 12:
        return before[-1][0]
    return None


def alternatives(text: str, links: Sequence[Link]) -> list[list[Link]]:
    """Links grouped so that "A, B or C" and "such as A, B and C" are each one group."""
    runs: list[list[Link]] = []
    for link in sorted(links, key=lambda link: link.start):
        last = runs[-1][-1] if runs else None
        gap = text[last.end : link.start] if last else ""
        joined = len(gap.split()) <= 4 and (
            re.search(r"[,/]", gap) or cue("alternative").search(gap) or cue("conjunction").search(gap)
        )
        if (
            last
            and last.facet == link.facet
            and joined
            and not (cue("required").search(gap) or cue("preferred").search(gap))
        ):
            runs[-1].append(link)
        else:
            runs.append([link])
    return [group for run in runs for group in _split_run(text, run)]


def _split_run(text: str, run: list[Link]) -> list[list[Link]]:
    if cue("examples").search(text[max(run[0].start - 24, 0) : run[0].start]):
        return [run]
    gaps = [text[left.end : right.start] for left, right in pairwise(run)]
    is_open = bool(cue("alternative").match(text[run[-1].end :].lstrip(", ")))
    groups = [[run[-1]]]
    for link, gap in zip(run[-2::-1], gaps[::-1], strict=True):
        is_open = bool(cue("alternative").search(gap)) or (is_open and not cue("conjunction").search(gap))
        if is_open:
            groups[0].insert(0, link)
        else:
            groups.insert(0, [link])
    return groups
