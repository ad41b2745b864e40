"""One table of actions, which feeds the menus, the toolbar, the keys and the key reference."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from iserca_app import theme
from iserca_app.widgets import tooltip

_Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class Entry:
    name: str
    text: str
    keys: tuple[str | _Key, ...] = ()
    icon: str = ""
    tip: str = ""
    checkable: bool = False
    group: str = ""  # one action of a group is checked


@dataclass(frozen=True)
class Menu:
    name: str
    text: str
    parts: tuple["Entry | Menu | None", ...] = ()  # None is a separator


MENUS = (
    Menu("file", "&File", (
        Entry("open", "&Open…", (_Key.Open,), "folder-open-outline", "Open a table or a project"),
        Entry("open_folder", "Open &Folder…", ("Ctrl+Shift+O",), "folder-multiple-image"),
        Menu("recent", "Open &Recent"),
        Menu("demos", "Open &Demo"),
        None,
        Entry("table", "&Table and Roles…", ("Ctrl+T",), "table",
              "See the table, and choose what each column is for"),
        Entry("add_data", "&Add Data…", (), "table-row-plus-after"),
        Entry("import", "&Import a Colleague’s Labels or Links…", (), "import"),
        Entry("locate_files", "&Locate Moved Files…", (), "folder-search-outline"),
        None,
        Entry("save_as", "&Save As…", ("Ctrl+Shift+S", _Key.Save), "content-save-outline"),
        Entry("export", "&Export…", ("Ctrl+E",), "export",
              "Write your rows with a label for each, or a folder's files sorted into folders"),
        Menu("export_other", "E&xport Other", (
            Entry("export_labels", "Labels as a &Table…"),
            Entry("export_links", "&Links…"),
            Entry("export_coordinates", "Learned &Coordinates…"),
            Entry("export_linear_map", "Linear &Map…"),
            Entry("export_ranking", "Column &Ranking…"),
            Entry("export_picture", "Map as a &Picture…"),
            Entry("export_folders", "Files Sorted into &Folders…"),
        )),
        Entry("label_file", "Label A&nother File…", (), "file-arrow-left-right-outline",
              "Label new rows with this project's model, without adding them"),
        None,
        Entry("close", "&Close", (_Key.Close,)),
        Entry("quit", "&Quit", ("Ctrl+Q",)),
    )),
    Menu("edit", "&Edit", (
        Entry("undo", "&Undo", (_Key.Undo,), "undo"),
        Entry("redo", "&Redo", (_Key.Redo, "Ctrl+Y"), "redo"),
        Entry("delete", "Remove &Link", (_Key.Delete, "Backspace"), "link-variant-remove"),
        Entry("cancel", "&Cancel or Go Back", ("Esc",)),
        None,
        Entry("tool_same", "&Same", ("S",), "equal", group="tool",
              tip="Drag between two points of the same kind: a must-link"),
        Entry("tool_different", "&Different", ("D",), "not-equal-variant", group="tool",
              tip="Drag between two points that differ: a cannot-link"),
        Entry("tool_lasso", "L&asso", ("L",), "lasso", group="tool",
              tip="Draw around points to look at them and confirm them at once"),
        None,
        Entry("find", "&Find Row…", (_Key.Find,), "magnify"),
        Entry("duplicates", "&Near-Duplicates", (), "content-duplicate"),
        Entry("add_groups", "Add &Groups by Name…", (), "playlist-plus"),
        Entry("rename", "Na&me the Group", ("F2",)),
        Entry("settings", "Learner Se&ttings…", ("Ctrl+,",), "tune"),
    )),
    Menu("answer", "&Answer", (
        Entry("accept", "A&ccept the Suggestion or Page", ("Return", "Enter"), "check-all"),
        Entry("yes", "&Yes: Same Kind, or Right", ("Y",), "check"),
        Entry("no", "&No: Different, or Not This Group", ("N",), "close"),
        Entry("unsure", "&Unsure", ("U",), "help"),
        Entry("type_name", "&Type a Group’s Name", ("T",), "form-textbox"),
        Entry("set_aside", "Set &Aside", ("X",), "cancel"),
        Entry("similar", "&More Like This", ("M",)),
        None,
        Entry("review", "Re&view Page by Page", ("V",)),
        Entry("suspects", "Look for &Wrong Labels", (), "alert-outline"),
        Entry("check_quality", "Check &Quality…", ("Q",), "clipboard-check-outline"),
    )),
    Menu("view", "&View", (
        Entry("fit", "&Fit All Points", ("F",), "fit-to-screen-outline"),
        Entry("zoom_in", "Zoom &In", (_Key.ZoomIn, "+", "="), "magnify-plus-outline"),
        Entry("zoom_out", "Zoom &Out", (_Key.ZoomOut, "-"), "magnify-minus-outline"),
        Entry("links", "&Links on the Map", ("H",), checkable=True),
        Entry("names", "&Names on the Map", ("W",), checkable=True),
        Entry("pictures", "Sample &Pictures on the Map", ("I",), checkable=True),
        Entry("tall", "Tall &Browser", ("B",), "arrow-expand-vertical", checkable=True,
              tip="Give the rows the room of the map and the card"),
        Entry("original", "Ori&ginal Picture", ("O", "F3"), "image-outline"),
        None,
        Menu("theme", "&Theme", (
            Entry("theme_system", "&System", group="theme"),
            Entry("theme_light", "&Light", group="theme"),
            Entry("theme_dark", "&Dark", group="theme"),
        )),
    )),
    Menu("teach", "&Lessons", (
        Menu("lessons", "&Start a Lesson"),
        Entry("open_lesson", "&Open a Lesson File…"),
        Entry("forward", "&Next Step", ("PgDown",), "chevron-right"),
        Entry("back", "&Previous Step", ("PgUp",), "chevron-left"),
        None,
        Entry("step_through", "Step &Through the Loop", ("G",), "debug-step-over"),
        Entry("metric", "Show the &Metric", ("E",), checkable=True),
        Entry("compare", "&Compare Two Spaces", ("C",), checkable=True),
        Entry("simulate", "Simulated &Answerer", ("A",), "robot-outline"),
        Entry("reveal", "&Reveal the Truth", ("R",), checkable=True),
        Entry("present", "Pr&esent", ("F5", "P"), checkable=True),
    )),
    Menu("help", "&Help", (
        Entry("keys", "&Keys and Gestures", ("F1", "?"), "keyboard-outline"),
        Entry("log", "Open the &Log"),
        Entry("about", "&About ISERCA"),
    )),
)  # fmt: skip


class Actions(QObject):
    """An action is enabled while a handler is bound to it."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.menus: dict[str, QMenu] = {}
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._icons: dict[str, str] = {}
        self._groups: dict[str, QActionGroup] = {}
        self._handlers: dict[str, Callable[[], object]] = {}
        self._lasting: set[str] = set()
        for menu in MENUS:
            window.menuBar().addMenu(self._build_menu(menu))

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, handlers: Mapping[str, Callable[[], object]], lasting: bool = False) -> None:
        """Give actions their meaning: until the project is closed, unless it is `lasting`."""
        self._handlers.update(handlers)
        self._lasting.update(handlers if lasting else ())
        for name in handlers:
            self[name].setEnabled(True)

    def unbind_project(self) -> None:
        for name in self._handlers.keys() - self._lasting:
            del self._handlers[name]
            self[name].setEnabled(False)

    def check(self, name: str, on: bool) -> None:
        """Switch a checkable action as the user would."""
        if self[name].isChecked() != on:
            self[name].trigger()

    def keys(self, name: str) -> str:
        return self[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def recolor_icons(self) -> None:
        for name, icon in self._icons.items():
            self[name].setIcon(theme.icon(icon))

    def _build_menu(self, menu: Menu) -> QMenu:
        built = self.menus[menu.name] = QMenu(menu.text, self._window)
        for part in menu.parts:
            if part is None:
                built.addSeparator()
            elif isinstance(part, Menu):
                built.addMenu(self._build_menu(part))
            else:
                built.addAction(self._build_action(part))
        return built

    def _build_action(self, entry: Entry) -> QAction:
        action = self._actions[entry.name] = QAction(entry.text, self)
        keys: list[QKeySequence] = []
        for key in entry.keys:
            found = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            keys += [each for each in found if each not in keys]  # twice would be ambiguous
        action.setShortcuts(keys)
        action.setEnabled(False)
        action.setCheckable(entry.checkable or bool(entry.group))
        # A key that is held down must not answer a run of questions.
        action.setAutoRepeat(entry.name in ("undo", "redo", "zoom_in", "zoom_out"))
        action.setMenuRole(
            {"quit": QAction.MenuRole.QuitRole, "about": QAction.MenuRole.AboutRole}.get(
                entry.name, QAction.MenuRole.NoRole
            )
        )
        hint = f" ({self.keys(entry.name)})" if keys else ""
        action.setToolTip(tooltip((entry.tip or action.iconText()) + hint))
        action.triggered.connect(lambda: self._handlers[entry.name]())
        if entry.group:
            self._groups.setdefault(entry.group, QActionGroup(self)).addAction(action)
        if entry.icon:
            self._icons[entry.name] = entry.icon
        self._window.addAction(action)  # so that keys work while the menu bar is hidden
        return action
