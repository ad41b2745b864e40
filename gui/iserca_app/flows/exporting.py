"""Exports. Each asks the worker for the present result, so that none can be out of date."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QObject
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from iserca.disk.atomic import replacing
from iserca.errors import InputError, counted
from iserca.exchange import export
from iserca.exchange.group_folders import Copied, export_folders, has_files
from iserca.metric.linear_map import LinearMap
from iserca_app.dialogs import common
from iserca_app.flows.ranking import NEEDS_LINKS, ColumnRanking
from iserca_app.jobs import live, slow
from iserca_app.jobs.messages import Ranking
from iserca_app.map.view import MapView
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "export"
_TABLES = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet", ".tsv": "Tab-separated"}
_PICTURES = {".png": "PNG picture", ".svg": "SVG drawing"}
_PICTURE_SCALE = 2  # sharp on a slide or in print


class Exporting(QObject):
    def __init__(self, services: Services, ranking: ColumnRanking, view: MapView) -> None:
        super().__init__(services.parent)
        self._services, self._ranking, self._view = services, ranking, view
        handlers = {
            "export_labels": lambda: self._ask("labels", self.export_labels),
            "export_links": lambda: self._ask("links", self._export_links),
            "export_coordinates": lambda: self._ask(
                "coordinates", lambda out: self._export_space(export.export_coordinates, out)
            ),
            "export_linear_map": lambda: self._ask(
                "linear map", lambda out: self._export_space(export.export_linear_map, out)
            ),
            "export_ranking": lambda: self._ask("ranking", self._export_ranking),
            "export_picture": lambda: self._ask("map", self._export_picture, _PICTURES),
        }
        if has_files(services.session.dataset):
            handlers["export_folders"] = self._export_folders
        services.commands.bind(handlers)

    def export_labels(self, out: Path) -> None:
        self._with(live.labels, lambda labels: self._write(export.export_labels, out, labels))

    def _ask(
        self, what: str, export: Callable[[Path], None], kinds: dict[str, str] = _TABLES
    ) -> None:
        stem = f"{Path(self._services.session.dataset.name).stem}-{what.replace(' ', '-')}"
        if out := common.file_to_save(self._services.parent, f"Export {what.title()}", stem, kinds):
            export(out)

    def _with(self, result: Callable[..., Any], write: Callable[[Any], None]) -> None:
        learning = self._services.learning
        if not learning.idle:
            self._services.notices.tell(_TOPIC, "Exporting as soon as learning has settled…")
        learning.query(result, then=write, promised=True)

    def _export_links(self, out: Path) -> None:
        self._write(slow.export_assertions, out, dict(self._services.session.annotations.pairs))

    def _export_space(self, function: Callable[..., None], out: Path) -> None:
        def write(learned: LinearMap) -> None:
            self._write(
                function,
                out,
                self._services.session.setup,
                learned.mean,
                learned.components,
            )

        self._with(live.linear_map, write)

    def _export_ranking(self, out: Path) -> None:
        def write(ranking: Ranking | None) -> None:
            if ranking:
                self._write(export.export_ranking, out, ranking.names, ranking.scores)
            else:
                self._services.notices.tell(_TOPIC, NEEDS_LINKS)

        def rank(links: Any) -> None:
            self._services.slow.run("Ranking the columns", self._ranking.job(links, write))

        self._with(live.links, rank)

    def _export_folders(self) -> None:
        if parent := common.folder(self._services.parent, "Where Should the Group Folders Go?"):
            # Always a new folder, or an earlier export's copies would keep their old labels.
            stem = f"{Path(self._services.session.dataset.name).stem}-groups"
            names = (parent / (stem + f"-{number}" * (number > 1)) for number in count(1))
            out = next(name for name in names if not name.exists())
            function = export_folders
            self._with(live.labels, lambda labels: self._write(function, out, labels))

    def _export_picture(self, out: Path) -> None:
        session, view = self._services.session, self._view
        try:
            with replacing(out, [session.project.path, *session.dataset.sources]) as draft:
                if not (_save_drawing if out.suffix.lower() == ".svg" else _save_picture)(
                    view, draft
                ):
                    raise InputError(f"Cannot write {out}. The name must end in .png or .svg.")
        except InputError as error:
            self._warn(error)
        else:
            self._report(out)

    def _write(self, function: Callable[..., Any], out: Path, *arguments: object) -> None:
        services = self._services
        arguments = (services.session.project.path, out, *arguments)
        job = Job(
            partial(function, *arguments), lambda outcome: self._report(out, outcome), self._warn
        )
        services.slow.run("Exporting", job)

    def _report(self, out: Path, copied: Copied | None = None) -> None:
        text = (
            f"Copied {counted(copied.count, 'file')} to {out}" if copied else f"Exported to {out}"
        )
        if copied and copied.missing:
            text += f". Not found: {len(copied.missing):,}; see File > Locate Moved Files."
        self._services.notices.tell(_TOPIC, text, problem=bool(copied and copied.missing))

    def _warn(self, error: Exception) -> None:
        self._services.notices.warn(_TOPIC, error)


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
