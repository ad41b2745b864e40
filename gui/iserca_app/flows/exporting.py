"""Exports. Each asks the worker for the present result, so that none can be out of date."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QObject, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from iserca.disk.atomic import replacing
from iserca.errors import InputError, counted
from iserca.evaluation.report import CheckRecord
from iserca.exchange import export
from iserca.exchange.apply import Applied
from iserca.exchange.checks import export_check, report_path
from iserca.exchange.group_folders import Copied, export_folders, has_files
from iserca.exchange.labels import RowLabels
from iserca.exchange.statements import Statements
from iserca.io.options import ReadOptions
from iserca.metric.linear_map import LinearMap
from iserca_app.dialogs import common
from iserca_app.flows.failures import ask_or_warn
from iserca_app.flows.opening import READABLE
from iserca_app.flows.ranking import NEEDS_LINKS, ColumnRanking
from iserca_app.jobs import live, slow
from iserca_app.jobs.messages import Ranking
from iserca_app.map.view import MapView
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "export"
_TABLES = {
    ".csv": "CSV",
    ".xlsx": "Excel",
    ".parquet": "Parquet",
    ".tsv": "Tab-separated",
    ".jsonl": "JSON Lines",
}
_PICTURES = {".png": "PNG picture", ".svg": "SVG drawing"}
_PICTURE_SCALE = 2  # sharp on a slide or in print


class Exporting(QObject):
    def __init__(self, services: Services, ranking: ColumnRanking, view: MapView) -> None:
        super().__init__(services.parent)
        self._services, self._ranking, self._view = services, ranking, view
        self._session = services.session
        self._warn = partial(services.notices.warn, _TOPIC)
        exports: dict[str, Callable[[Path], None]] = {
            "labels": self.export_labels,
            "links": self._export_links,
            "coordinates": partial(self._export_space, export.coordinates),
            "linear_map": partial(self._export_space, export.linear_map),
            "ranking": self._export_ranking,
        }
        handlers: dict[str, Callable[[], object]] = {
            f"export_{what}": partial(self._ask, what, write) for what, write in exports.items()
        }
        handlers["export_picture"] = partial(self._ask, "map", self._export_picture, _PICTURES)
        handlers["label_file"] = self._ask_for_file
        if has_files(self._session.dataset):
            handlers["export_folders"] = self._export_folders
        handlers["export"] = handlers["export_folders" if self._is_folder else "export_labels"]
        services.commands.bind(handlers)

    @property
    def _is_folder(self) -> bool:
        return self._session.dataset.folder in self._session.dataset.sources

    def export_labels(self, out: Path) -> None:
        self._with_labels(partial(self._write, export.export_labels, out))

    def export_check(self, record: CheckRecord) -> None:
        def write(out: Path) -> None:
            self._write(export_check, out, record, shown=report_path(out))

        self._ask("checked_labels", write)

    def label_file(self, path: Path, out: Path, options: ReadOptions) -> None:
        """The job learns from the project's file, and takes the groups' names from there."""
        session, retry = self._session, partial(self.label_file, path, out)
        fail = partial(ask_or_warn, self._services, _TOPIC, options, retry)

        def report(done: Applied) -> None:
            self._report(out, None, [f"Labeled {done}.", *done.notes])

        def start(_: None) -> None:
            if session.save_error or session.scratch:
                self._warn("To label another file, first save this project with File > Save As.")
                return
            session.save_view()
            call = partial(slow.label_file, session.project.path, path, out, options)
            self._services.slow.run("Labeling", Job(call, report, fail))

        self._with(live.settle, start)

    def _ask_for_file(self) -> None:
        parent, title = self._services.parent, "Label Another File"
        if self._is_folder:
            path = common.folder(parent, title)
        else:
            path = common.file_to_open(parent, title, READABLE)
        if path and (out := common.file_to_save(parent, title, f"{path.stem}-labels", _TABLES)):
            self.label_file(path, out, ReadOptions())

    def _ask(
        self, what: str, write: Callable[[Path], None], kinds: dict[str, str] = _TABLES
    ) -> None:
        stem = f"{Path(self._session.dataset.name).stem}-{what.replace('_', '-')}"
        title = f"Export {what.replace('_', ' ').title()}"
        if out := common.file_to_save(self._services.parent, title, stem, kinds):
            write(out)

    def _with(self, result: Callable[..., Any], write: Callable[[Any], None]) -> None:
        learning = self._services.learning
        if not learning.idle:
            self._services.notices.tell(_TOPIC, "Exporting as soon as learning has settled…")
        learning.query(result, then=write, promised=True)

    def _with_labels(self, write: Callable[[RowLabels], None]) -> None:
        """Those on show, so that a group without a name is called as the user saw it."""

        def settled(_: None) -> None:
            assert self._session.grouping
            write(RowLabels.of(self._session.grouping, self._session.annotations))

        self._with(live.settle, settled)

    def _export_links(self, out: Path) -> None:
        links = partial(export.links, Statements.of(self._session.annotations))
        self._write(export.export_table, out, links)

    def _export_space(self, build: Callable[..., object], out: Path) -> None:
        def write(learned: LinearMap) -> None:
            self._write(export.export_table, out, partial(build, self._session.setup, learned))

        self._with(live.linear_map, write)

    def _export_ranking(self, out: Path) -> None:
        def write(ranking: Ranking | None) -> None:
            if ranking:
                build = partial(export.ranking, ranking.names, ranking.scores)
                self._write(export.export_table, out, build)
            else:
                self._services.notices.tell(_TOPIC, NEEDS_LINKS)

        def rank(links: Any) -> None:
            self._services.slow.run("Ranking the columns", self._ranking.job(links, write))

        self._with(live.links, rank)

    def _export_folders(self) -> None:
        if parent := common.folder(self._services.parent, "Where Should the Sorted Folders Go?"):
            # Always a new folder, or an earlier export's copies would keep their old labels.
            stem = f"{Path(self._session.dataset.name).stem}-groups"
            names = (parent / (stem + f"-{number}" * (number > 1)) for number in count(1))
            out = next(name for name in names if not name.exists())
            self._with_labels(partial(self._write, export_folders, out, shown=out))

    def _export_picture(self, out: Path) -> None:
        session, view = self._session, self._view
        save = _save_drawing if out.suffix.lower() == ".svg" else _save_picture
        try:
            with replacing(out, [session.project.path, *session.dataset.sources]) as draft:
                if not save(view, draft):
                    raise InputError(f"Cannot write {out}. The name must end in .png or .svg.")
        except InputError as error:
            self._warn(error)
        else:
            self._report(out, None, [])

    def _write(
        self, function: Callable[..., Any], out: Path, *arguments: object, shown: Path | None = None
    ) -> None:
        call = partial(function, self._session.project.path, out, *arguments)
        self._services.slow.run(
            "Exporting", Job(call, partial(self._report, out, shown), self._warn)
        )

    def _report(self, out: Path, shown: Path | None, outcome: Copied | list[str]) -> None:
        """`shown` is a report or a folder, which the notice offers to open."""
        missing = 0
        if isinstance(outcome, Copied):
            missing = len(outcome.missing)
            text = f"Copied {counted(outcome.count, 'file')} to {out}."
            text += f" Not found: {missing:,}; see File > Locate Moved Files." * (missing > 0)
        else:
            text = " ".join([f"Exported to {out}.", *outcome])
        shown = shown or (out.parent if outcome else None)  # a choice also keeps notes on show
        url = QUrl.fromLocalFile(str(shown))
        what = "Open the folder" if shown in (out, out.parent) else "Open the report"
        choices = {what: partial(QDesktopServices.openUrl, url)} if shown else {}
        self._services.notices.tell(_TOPIC, text, choices, problem=missing > 0)


def _save_picture(view: MapView, path: Path) -> bool:
    image = QImage(view.size() * _PICTURE_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PICTURE_SCALE)
    with QPainter(image) as painter:
        view.paint_map(painter)
    return image.save(str(path))


def _save_drawing(view: MapView, path: Path) -> bool:
    drawn = QBuffer()  # the generator would not tell of a full disk
    generator = QSvgGenerator()
    generator.setOutputDevice(drawn)
    generator.setSize(view.size())
    generator.setViewBox(view.rect())
    generator.setResolution(view.logicalDpiX())
    generator.setTitle("ISERCA map")
    with QPainter(generator) as painter:
        view.paint_map(painter)
    return path.write_bytes(drawn.data().data()) > 0
