"""The open project. The window and the commands change it only through a Session."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from iserca.annotations.fold import Annotations
from iserca.annotations.history import shared_length
from iserca.arrays import GroupId, Ints
from iserca.data.label_column import label_changes, labels_of
from iserca.data.project import Project
from iserca.data.shown import Shown, load_shown, save_shown
from iserca.edits import (
    AddGroup,
    AddRows,
    Batch,
    Edit,
    PairEdit,
    Setup,
    Source,
    Stamp,
    current_author,
    stamped,
)
from iserca.errors import InputError
from iserca.session.events import Event
from iserca.session.looks import Look, Looks
from iserca.session.purity_history import PurityHistory
from iserca.session.result import Asked, Grouped, Layout, Purity, Result, Update
from iserca.snapshot import LEARNER_VERSION, Grouping
from iserca.table.dataset import Dataset

NO_ROWS: Ints = np.empty(0, np.intp)


class Session:
    """Saves each edit as it is made. Results come from a learner elsewhere, through `receive`."""

    def __init__(self, project: Project, scratch: bool = False) -> None:
        self.on_edit = Event[[Edit | None]]()  # the new edit, or None after undo and redo
        self.on_rebuild = Event[[]]()  # the rows, roles or settings changed; `on_edit` follows
        self.on_save = Event[[]]()  # or a try: see `save_error`
        self.on_view = Event[[]]()  # `selection` or `focus`
        self.on_layout, self.on_asked = Event[[Layout]](), Event[[Asked]]()
        self.on_grouped, self.on_purity = Event[[Grouped]](), Event[[Purity]]()

        self.project = project
        self.scratch = scratch  # nothing is saved: a lesson, say, or a command's own copy
        self.author = current_author()
        self.floor = 0  # undo goes no further back
        self.save_error: InputError | None = None
        self.result = Result()
        self.selection = NO_ROWS  # shared by the map and the browser
        self.focus: int | None = None  # the key of the group that is shown alone
        self._history, shown = project.history(), load_shown(project.database)
        with project.database.decoding():
            self.purity_history = PurityHistory(shown.purity)
            self.looks = Looks({key: Look(*look) for key, *look in shown.looks}, shown.labels)
        self.has_earlier_labels = bool(len(shown.labels))  # format 1 stored none
        self._has_newer_learner = project.has_work and shown.learner != LEARNER_VERSION
        self._next_id = max(shown.next_id, self.annotations.next_id)
        self._draft: Edit | None = None
        self.dataset: Dataset = project.first_rows(self.annotations.n_rows)

    @property
    def annotations(self) -> Annotations:
        """What the edits up to the cursor assert."""
        return self._history.annotations

    @property
    def edits(self) -> Sequence[Edit]:
        """With those from `cursor` on, which are undone."""
        return self._history.edits

    @property
    def cursor(self) -> int:
        return self._history.cursor

    @property
    def setup(self) -> Setup:
        return self._history.setup

    @property
    def truth(self) -> str | None:
        return self.setup.truth

    @property
    def grouping(self) -> Grouping | None:
        return self.result.grouped.grouping if self.result.grouped else None

    def apply(self, edit: Edit, source: Source = Source.DRAWN) -> None:
        """Make an edit, or raise ValueError and change nothing."""
        edit = self._stamped(edit, source)
        self._move([*self.edits[: self.cursor], edit], self.cursor + 1, edit)

    def set_up(self, setup: Setup, *more: Edit) -> None:
        """Change roles, encoders or settings, with `more` edits in the same undo step."""
        edits = [*label_changes(self.dataset, self.setup.roles, setup.roles), *more]
        self.apply(Batch((setup, *edits)) if edits else setup)

    def add_rows(self, added: AddRows) -> None:
        """Take in rows that a job has stored, with the labels that they come with."""
        grown, rows = self.project.first_rows(added.stop), np.arange(added.start, added.stop)
        self.apply(Batch((added, *labels_of(grown, self.setup.roles, rows))), Source.IMPORT)

    def undo(self) -> None:
        self.move_to(max(self.cursor - 1, self.floor))

    def redo(self) -> None:
        self.move_to(self.cursor + 1)

    def move_to(self, cursor: int) -> None:
        if cursor != self.cursor and 0 <= cursor <= len(self.edits):
            self._move(self.edits, cursor)

    def restore(self, edits: Sequence[Edit]) -> None:
        """Have just these edits, with nothing to redo."""
        self._move(edits, len(edits))

    def rewrite(self, change: Callable[[Edit], Edit]) -> None:
        """Change the start and every edit in place, with no new step to undo."""
        self._history.start = change(self._history.start)
        self._move(list(map(change, self.edits)), self.cursor)

    @property
    def has_draft(self) -> bool:
        return self._draft is not None

    def save_draft(self, edit: Edit | None, source: Source) -> None:
        """Save an edit that is still growing, without learning from it yet."""
        self._draft = edit and self._stamped(edit, source)
        self.save()

    def new_id(self, key: int | None = None) -> GroupId:
        """An id that no group has ever had, for a new group or for the guessed one with `key`."""
        group = max([self._next_id, *(1 + (look.id or 0) for look in self.looks.by_key.values())])
        if key is not None:
            self.looks.declare(key, group)
        return group

    def select(self, rows: Ints = NO_ROWS) -> None:
        if not np.array_equal(rows, self.selection):
            self.selection = rows
            self.on_view.emit()

    def isolate(self, key: int | None) -> None:
        if key != self.focus:
            self.focus = key
            self.on_view.emit()

    def receive(self, update: Update) -> None:
        """Take a part of the result for the present edits."""
        match update:
            case Layout():
                layouts = {**self.result.layouts, update.space: update}
                self.result = replace(self.result, layouts=layouts)
                self.on_layout.emit(update)
            case Asked():
                self.result = replace(self.result, asked=update)
                self.on_asked.emit(update)
            case Grouped():
                grouped = self.looks.adopt(update, self.annotations, self.result.points)
                grouped = replace(grouped, by_newer_learner=self._has_newer_learner)
                self._has_newer_learner = False
                self.result = replace(self.result, grouped=grouped)
                if self.focus not in grouped.grouping.by_key:
                    self.isolate(None)
                self.on_grouped.emit(grouped)
            case Purity():
                self.result = replace(self.result, purity=update)
                self.purity_history.record(self.cursor, update.spaces)
                self.on_purity.emit(update)

    def save(self) -> None:
        """Write the edits that differ from the file, and make sure that it is still there."""
        edits, cursor = self.edits, self.cursor
        if self._draft:
            edits, cursor = [*edits[:cursor], self._draft], cursor + 1
        keep = shared_length(self.project.edits, edits)
        self.save_error = None
        try:
            if not self.scratch:
                self.project.save_edits(keep, edits[keep:], cursor, self._history.start)
        except InputError as error:
            self.save_error = error
        self.on_save.emit()

    def save_view(self) -> None:
        """Write what was shown. It waits for the disk, so call it when the user pauses."""
        if self.scratch or self.save_error or not (self.grouping and self.project.has_work):
            return
        looks = [(key, *astuple(look)) for key, look in self.looks.by_key.items()]
        with suppress(InputError):  # no decision is in it, and a failed edit is reported
            purity = self.purity_history.stored()
            shown = Shown(self.looks.labels, LEARNER_VERSION, looks, self._next_id, purity)
            save_shown(self.project.database, shown)

    def save_as(self, path: Path) -> None:
        self.project = self.project.save_as(path)
        self.dataset = self.project.first_rows(self.annotations.n_rows)
        self.scratch = False
        self.save()
        self.save_view()
        self.on_edit.emit(None)

    def locate_files(self, folder: Path) -> None:
        """Look for the original files in a folder that they were moved to."""
        self.project.locate_files(folder)
        self.dataset = self.project.first_rows(self.annotations.n_rows)

    def close(self) -> None:
        self.save_view()
        self.project.close()

    def _stamped(self, edit: Edit, source: Source) -> Edit:
        if self.annotations.next_id < self._next_id and not isinstance(edit, PairEdit | Setup):
            # Undo has freed ids. A group without rows or a name moves the count past them.
            edit = Batch((AddGroup(id=self._next_id - 1), edit))
        return stamped(edit, Stamp(self.author, source=source))

    def _move(self, edits: Sequence[Edit], cursor: int, new: Edit | None = None) -> None:
        before, unchanged = (self.setup, self.annotations.n_rows), shared_length(self.edits, edits)
        self._history.move_to(edits, cursor)
        self._draft = None
        self._next_id = max(self._next_id, self.annotations.next_id)
        self.purity_history.drop_after(unchanged)
        self.looks.drop_after(unchanged)
        if before != (self.setup, self.annotations.n_rows):
            self.dataset = self.project.first_rows(self.annotations.n_rows)
            self.result, self.selection, self.focus = Result(), NO_ROWS, None
            self.on_rebuild.emit()
        self.on_edit.emit(new)  # before saving, so that the learner need not wait for the disk
        self.save()
