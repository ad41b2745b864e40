"""Brings an encoder into a project's whole history, so that undo never meets it as a step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeGuard

from iserca.annotations.groups import name_key
from iserca.arrays import Floats
from iserca.edits import AddGroup, Batch, Edit, Setup, parts
from iserca.features.defaults import Offer
from iserca.session.session import Session


def _is_listed(edit: Edit) -> TypeGuard[AddGroup]:
    """A group that was given by its name alone. An imported or migrated one has an id too."""
    return isinstance(edit, AddGroup) and bool(edit.name) and edit.id is None and edit.seen is None


def listed_names(session: Session) -> list[str]:
    """As they were given, in edits that are undone too."""
    return list(dict.fromkeys(str(edit.name) for edit in parts(*session.edits) if _is_listed(edit)))


def standing_names(session: Session) -> list[str]:
    """The present names of the groups that should resemble their name."""
    listed, groups = set(map(name_key, listed_names(session))), session.annotations.groups.values()
    return [g.name for g in groups if g.name and (g.like is not None or name_key(g.name) in listed)]


def has_chosen_encoders(session: Session, offer: Offer) -> bool:
    """Whether these columns had an encoder once. If they have none now, that is a choice."""
    setups = (e for e in parts(session.project.start, *session.edits) if isinstance(e, Setup))
    return any(column in setup.encoders for setup in setups for column in offer.columns)


def switch(session: Session, offer: Offer, likes: Mapping[str, Floats | None]) -> None:
    """`likes` holds each of the listed names in the new features."""

    def switched(edit: Edit) -> Edit:
        if isinstance(edit, Batch):
            return replace(edit, edits=tuple(map(switched, edit.edits)))
        if isinstance(edit, Setup):
            return offer.taken(edit)
        return replace(edit, like=likes[str(edit.name)]) if _is_listed(edit) else edit

    session.rewrite(switched)
