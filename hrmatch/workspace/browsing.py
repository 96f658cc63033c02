"""The verbs that show what is stored: list and show."""

from collections.abc import Iterator, Sequence

from hrmatch.profiles import SENIORITIES, UNLINKED, Profile, level_name
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.workspace.results import Listed, Shown, ShownItem
from hrmatch.workspace.session import Session, kind_of


def label_of(uri: str, taxonomy: Taxonomy) -> str:
    return taxonomy.labels[taxonomy.numbers[uri]] if uri in taxonomy.numbers else uri.rpartition(":")[2]


def title_of(profile: Profile, taxonomy: Taxonomy) -> str:
    held = (item.label for item in profile.items if item.facet == "occupations")
    return profile.title or (label_of(profile.occupation, taxonomy) if profile.occupation else next(held, ""))


class Browsing(Session):
    def list(self, kind: str) -> Sequence[Listed]:
        """Every record of a kind, in id order."""
        with self.store.reading() as snapshot:
            return [
                Listed(p.id, title_of(p, snapshot.taxonomy), len(p.items or p.requirements), p.warnings)
                for p in snapshot.profiles(kind_of(kind))
            ]

    def show(self, kind: str, id: str) -> Shown:
        """What was understood of a record, each item with its passage."""
        own = kind_of(kind)
        with self.store.reading() as snapshot:
            profile, stored = snapshot.profile(own, id), snapshot.stored(own, id)
        return Shown(
            id,
            own,
            title_of(profile, snapshot.taxonomy),
            stored.record.text,
            profile.warnings,
            tuple(_items(profile)),
            None if profile.seniority is None else SENIORITIES[profile.seniority],
            tuple(label_of(wish, snapshot.taxonomy) for wish in profile.wishes),
            profile.terms,
            profile.course,
            stored.added,
        )


def _items(profile: Profile) -> Iterator[ShownItem]:
    for item in sorted(profile.items, key=lambda item: (item.facet, -item.confidence, item.label.casefold())):
        yield ShownItem(
            item.facet, item.concept, item.label, level_name(item.facet, item.level), item.months, None, item.origin,
            item.evidence, item.confidence, item.linked, item.last_used, item.expires,
        )  # fmt: skip
    for need in sorted(profile.requirements, key=lambda need: (need.facet, -need.steps[0].weight)):
        first, higher = need.steps[0], need.steps[1:]
        yield ShownItem(
            need.facet, need.concepts[0], need.label, level_name(need.facet, first.level), first.months, first.priority,
            need.origin, need.evidence, need.confidence, not need.concepts[0].startswith(UNLINKED),
            weight=first.weight,
            any_of=need.concepts if len(need.concepts) > 1 else (),
            preferred_level=level_name(need.facet, higher[0].level) if higher else None,
            preferred_months=higher[0].months if higher else None,
            mandatory=need.mandatory,
        )  # fmt: skip
