"""The line above the rows: what they are, the search box, and the size."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QSlider, QToolButton, QWidget

from iserca.browsing.listing import Filter
from iserca.browsing.queues import Queue
from iserca_app.browser.forms import Gallery
from iserca_app.items import Items
from iserca_app.preferences import preferences
from iserca_app.widgets import button, label, menu_button, row, shrinking, tooltip

_TYPING_MS = 250  # a pause this long starts the search
_TITLE_WIDTH = 320  # pixels
_SEARCH_TIP = (
    'Whole words, "a phrase", an id or a row’s number.\n'
    "Or conditions: tenure > 60 and plan = basic, or confidence < 50%."
)


class Heading(QWidget):
    searched = Signal(str)  # for words or conditions
    meaning_wanted = Signal(str)
    entered = Signal()  # the user is done typing
    sorted = Signal(object)  # an Order
    back_wanted, refresh_wanted = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.summary = label(look="bold"), shrinking(label(tone="muted"))
        self.back_button = button("← Back", self.back_wanted.emit, look="quiet", tip="Esc")
        tip = "More has been learned since these rows were listed"
        self.refresh_button = button("Refresh", self.refresh_wanted.emit, look="quiet", tip=tip)
        self.search_box = QLineEdit(clearButtonEnabled=True)
        self.search_box.setToolTip(tooltip(_SEARCH_TIP))
        self.search_box.setFixedWidth(190)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._search)
        self.search_box.textEdited.connect(lambda: self._typing.start())
        self.search_box.returnPressed.connect(self._enter)
        self.meaning_button, self.tall_button = QCheckBox("By meaning"), QToolButton()
        self.meaning_button.setToolTip(tooltip("Describe what you look for, then press Enter"))
        self.meaning_button.clicked.connect(self._enter)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setMaximum(6)
        self.size_slider.setPageStep(1)
        self.size_slider.setToolTip("Size")
        self.size_slider.setFixedWidth(64)
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.size_slider.valueChanged.connect(lambda size: preferences().setValue(self._kind, size))
        self._sort_button = menu_button("Sort", menu := QMenu(self))
        for order in Gallery.orders:
            menu.addAction(order.by, partial(self.sorted.emit, order))
        told = (self.back_button, self.title, self.summary, self.refresh_button)
        controls = (self._sort_button, self.search_box, self.meaning_button, self.size_slider)
        self.setLayout(layout := row(*told, *controls, self.tall_button))
        layout.setStretch(2, 1)

    def show_items(self, items: Items) -> None:
        self._kind = f"size/{items.noun}" if items.has_pictures or items.has_texts else "size/none"
        self.size_slider.setVisible(items.has_pictures or items.has_texts)
        self.size_slider.setValue(int(str(preferences().value(self._kind, 0))))
        self._sort_button.setVisible(items.has_pictures)
        self.meaning_button.setVisible(items.has_texts)

    def show_filter(self, shown: Filter) -> None:
        if not self.search_box.hasFocus():
            self.search_box.setText(shown.query)
        is_whole = shown.scope == Queue.ALL
        self.search_box.setPlaceholderText("Search (Ctrl+F)" if is_whole else "Search these")

    def tell(self, title: str, summary: str) -> None:
        cut = Qt.TextElideMode.ElideRight
        self.title.setText(self.title.fontMetrics().elidedText(title, cut, _TITLE_WIDTH))
        self.summary.setText(summary)
        self.setToolTip(tooltip(f"{title}\n{summary}"))

    def _search(self) -> None:
        self._typing.stop()
        self.searched.emit("" if self.meaning_button.isChecked() else self.search_box.text())

    def _enter(self) -> None:
        query = self.search_box.text().strip()
        self._search()
        if not query:
            self.search_box.setFocus()
            return
        if self.meaning_button.isChecked():
            self.meaning_wanted.emit(query)
        self.entered.emit()
