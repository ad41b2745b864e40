"""The panels around one open project, wired to its session and to the learner."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from iserca.annotations.fold import Annotations
from iserca.browsing.listing import Filter
from iserca.browsing.queues import Queue
from iserca.edits import Edit, Link, Source
from iserca.session.result import Grouped, Layout
from iserca.session.session import Session
from iserca.spaces import Space
from iserca_app.actions import Actions
from iserca_app.arrangement import Arrangement
from iserca_app.desk import Desk
from iserca_app.items import Items
from iserca_app.map import marks
from iserca_app.map.gestures import Tool
from iserca_app.map.panes import Maps
from iserca_app.map.view import LAYERS
from iserca_app.panels.color_choice import ColorChoice, Colors
from iserca_app.panels.columns import ColumnsPanel
from iserca_app.panels.links import LinksPanel
from iserca_app.panels.notices import Notices
from iserca_app.panels.purity import PurityStrip
from iserca_app.panels.status import StatusLine
from iserca_app.panels.toolbar import Toolbar
from iserca_app.services import Services
from iserca_app.state.autosave import Autosave
from iserca_app.state.learning import Learning
from iserca_app.state.slow_jobs import SlowJobs
from iserca_app.widgets import column
from iserca_app.worker import Worker

_ZOOM_STEP = 1.4


class Workspace(QWidget):
    escaped = Signal()  # Esc, with no gesture, selection or text box to leave

    def __init__(
        self, session: Session, live: Worker, slow: SlowJobs, actions: Actions, notices: Notices
    ) -> None:
        super().__init__()
        self.session, self.slow, self.commands, self.notices = session, slow, actions, notices
        self._autosave = Autosave(self, session)
        self.learning = Learning(self, live, session)
        self.items = Items(session, show_truth=True)
        self.maps, self.purity = Maps(session, self.learning, self.items), PurityStrip(session)
        self.colors, self.status = Colors(session, self.learning), StatusLine(session)
        self.toolbar = Toolbar(actions, self.maps.space_box, self.colors)
        self.links, self.columns = LinksPanel(), ColumnsPanel()
        self.desk = Desk(self, session, self.items, actions)
        self.card, self.browser, self.groups = self.desk.card, self.desk.browser, self.desk.sidebar
        browse = self.desk.open
        self.services = Services(session, self.learning, slow, actions, notices, self, browse)
        self._lay_out()
        self._wire_user()
        self._wire_learner()
        self._bind_actions()

    def start(self) -> None:
        self.commands["compare"].setChecked(False)
        self.commands["reveal"].setChecked(True)
        for layer in LAYERS:
            self.commands[layer].setChecked(True)
        self.commands["pictures"].setEnabled(self.items.has_pictures)
        self.commands["tool_same"].setChecked(True)
        self.commands["tall"].setChecked(False)
        self._follow_arrangement()
        self._show_items()
        self._show_saving()
        self.session.on_edit.emit(None)
        self.maps.view.setFocus()

    def close_down(self) -> None:
        self.maps.cancel_gesture()
        self.hide()
        self.learning.close()
        self._autosave.stop()
        self.session.close()

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        panels = {"Groups": self.groups, "Links": self.links, "Columns": self.columns}
        for title, panel in panels.items():
            self.tabs.addTab(panel, title)
            panel.setContentsMargins(0, 6, 0, 0)
        self.arrangement = Arrangement(self.maps, self.browser, self.card, self.tabs)
        self.arrangement.changed.connect(self._follow_arrangement)
        layout = column(self.toolbar, self.arrangement, self.status, spacing=0)
        layout.setStretch(1, 1)
        self.status.lead_with(self.purity)
        self.setLayout(layout)

    def _follow_arrangement(self) -> None:
        arrangement = self.arrangement
        self.toolbar.setHidden(arrangement.presenting)
        self.status.setVisible(arrangement.shown.purity)
        self.status.show_only_lead(arrangement.presenting)
        self.card.guide(arrangement.quiet)
        # Never over the rows, since Enter accepts all that are on the screen.
        self.notices.float_over(self.toolbar if arrangement.tall else self.maps)
        self._mark_question()
        self._show_hint()

    def _show_hint(self) -> None:
        self.maps.show_hint("" if self.arrangement.quiet else _hint(self.session.annotations))

    def _wire_user(self) -> None:
        self.purity.stalled.connect(self._offer_card)
        self.maps.picked.connect(self._pick_link)
        self.links.edited.connect(self.session.apply)
        self.links.chosen.connect(lambda links: self.maps.set_overlay("chosen", marks.links(links)))
        self.card.asked.connect(self._mark_question)
        self.browser.listed.connect(self._follow_browser)
        self.browser.left.connect(self.maps.view.setFocus)
        self.browser.grid.pointed.connect(self.maps.point_at)
        self.columns.picked.connect(self.colors.choose_feature)
        self.colors.changed.connect(self.maps.show_coloring)
        self.session.on_rebuild.connect(self._show_items)
        self.session.on_edit.connect(self._show_edits)
        self.session.on_save.connect(self._show_saving)

    def _wire_learner(self) -> None:
        session, learning = self.session, self.learning
        learning.restarted.connect(lambda: self.status.learning.setText("Learning…"))
        session.on_layout.connect(self._show_layout)
        session.on_grouped.connect(self._show_groups)
        learning.finished.connect(self._show_settled)
        learning.failed.connect(self._show_failure)

    def _bind_actions(self) -> None:
        maps = self.maps
        handlers = {
            "undo": self.session.undo,
            "redo": self.session.redo,
            "delete": self.links.remove_chosen,
            "cancel": self._cancel,
            "tool_same": lambda: maps.set_tool(Tool.SAME),
            "tool_different": lambda: maps.set_tool(Tool.DIFFERENT),
            "tool_lasso": lambda: maps.set_tool(Tool.LASSO),
            "tall": self._make_tall,
            "fit": maps.camera.reset,
            "zoom_in": lambda: maps.zoom(_ZOOM_STEP),
            "zoom_out": lambda: maps.zoom(1 / _ZOOM_STEP),
            **dict.fromkeys(LAYERS, self._show_layers),
            "reveal": self._reveal,
            "compare": lambda: maps.compare(self.commands["compare"].isChecked()),
        }
        self.commands.bind(handlers)

    def _show_layers(self) -> None:
        self.maps.hide_layers({layer for layer in LAYERS if not self.commands[layer].isChecked()})

    def _offer_card(self, n_links: int) -> None:
        if not self.arrangement.quiet:
            text = (
                f"Your last {n_links} links have not raised the purity. The card asks what helps."
            )
            self.notices.tell("stalled", text, {"Answer the Card": self.card.setFocus})

    def _make_tall(self) -> None:
        self.arrangement.make_tall(self.commands["tall"].isChecked())
        self.browser.setFocus()

    def _follow_browser(self) -> None:
        wanted = self.browser.filter
        self.arrangement.browse(wanted.scope != Queue.ALL)
        is_lit = wanted != Filter(order=wanted.order) and self.session.focus is None
        rows = self.browser.grid.rows
        if wanted.query and len(rows):
            self.maps.view.reveal(int(rows[0]))
        self.maps.spotlight(rows if is_lit and len(rows) else None)

    def _cancel(self) -> None:
        if self.maps.cancel_gesture() or self.desk.step_back():
            return
        if self.arrangement.tall:
            self.commands["tall"].trigger()
        if self.arrangement.covered or self.links.table.selected() or not self.maps.hasFocus():
            self.links.choose(None)
            self.arrangement.close_below()
        else:
            self.escaped.emit()

    def _pick_link(self, link: Link | None) -> None:
        if link:
            self.tabs.setCurrentWidget(self.links)
        self.links.choose(link)

    def _reveal(self) -> None:
        self._show_items()
        self.notices.dismiss("truth")
        if self.commands["reveal"].isChecked() and self.session.truth:
            self.colors.choose(ColorChoice("column", self.session.truth))

    def _show_items(self) -> None:
        revealed = self.commands["reveal"].isChecked()
        self.items = Items(self.session, revealed)
        self.maps.show_items(self.items)
        self.desk.show_items(self.items)
        self.colors.list_choices(revealed)

    def _show_edits(self, edit: Edit | None) -> None:
        session, annotations = self.session, self.session.annotations
        if edit and edit.stamp.source != Source.DRAWN:
            self.colors.suggest_groups()
            self.notices.dismiss("stalled")
        self.notices.dismiss("learning")
        self.links.show_annotations(annotations, self.items)
        self.commands["undo"].setEnabled(session.cursor > session.floor)
        self.commands["redo"].setEnabled(session.cursor < len(session.edits))
        self._show_hint()

    def _show_saving(self) -> None:
        session = self.session
        if session.save_error:
            message = f"Your latest changes are not saved. {session.save_error}"
            if self.notices.texts.get("saving") != message:
                self.notices.tell(
                    "saving", message, {"Save As…": self.commands["save_as"].trigger}, True
                )
        else:
            self.notices.dismiss("saving")
        unsaved = session.save_error or session.scratch
        state = "Not saved" if unsaved else "Saved" if session.edits else "Saves as you go"
        self.status.show_saving(state, str(session.project.path))

    def _show_layout(self, layout: Layout) -> None:
        if layout.space == Space.ISERCA and layout.iteration:
            self.status.learning.setText(f"Iteration {layout.iteration}…")

    def _show_failure(self, message: str) -> None:
        self.status.learning.setText("Stopped")
        self.notices.warn("learning", message)

    def _show_settled(self) -> None:
        iterations = self.session.result.purity.n_iterations if self.session.result.purity else 0
        self.status.learning.setText(f"Iteration {iterations}, settled" if iterations else "Ready")

    def _mark_question(self) -> None:
        rows = self.card.rows if self.arrangement.shown.question else ()
        self.maps.set_overlay("question", marks.question(*rows) if rows else None)

    def _show_groups(self, grouped: Grouped) -> None:
        grouping = grouped.grouping
        had_conflict = self.links.has_conflict
        self.links.show_grouping(grouping)
        chain = [step.link for conflict in grouping.conflicts[:1] for step in conflict.steps]
        self.maps.set_overlay("conflict", marks.links(chain, warning=True))
        trouble = len(grouping.conflicts) + len(grouping.doubted)
        self.tabs.setTabText(1, f"Links ({trouble} to check)" if trouble else "Links")
        if chain and not had_conflict:
            self.tabs.setCurrentWidget(self.links)


def _hint(annotations: Annotations) -> str:
    """The next gesture to learn."""
    links, has_sets = list(annotations.pairs.values()), bool(annotations.groups)
    if not links and not has_sets:
        return "Drag between two points of the same kind, or answer the question on the right."
    if links and all(links):
        return "Drag with the right button between two points that differ."
    if not has_sets:
        return "Shift+drag around a cluster to confirm it at once."
    return ""
