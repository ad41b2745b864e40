"""Starts the application with what the command line asked for."""

import argparse
import signal
import sys
from importlib.resources import files
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from iserca.disk.atomic import replacing
from iserca.disk.log import report_fault
from iserca.errors import InputError
from iserca_app.commands.reading_options import read_options
from iserca_app.flows.opening import OpenRequest
from iserca_app.window import DESIGN_SIZE, MainWindow

_POLL_MS = 30


def application() -> QApplication:
    app = QApplication.instance() or QApplication(["iserca"])
    assert isinstance(app, QApplication)
    app.setApplicationName("ISERCA")
    app.setWindowIcon(QIcon(str(files("iserca_assets") / "icon.svg")))
    return app


def launch(args: argparse.Namespace) -> None:
    """Returns when the window closes."""
    app, window = application(), MainWindow()
    # Every edit is on disk already, and the workers end with this process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        is_expected = isinstance(error, InputError)
        window.notices.warn("fault", str(error) if is_expected else report_fault(error))

    sys.excepthook = report
    if args.screenshot:
        window.resize(DESIGN_SIZE)
    window.show()
    request = OpenRequest(read_options(args), args.links, scratch=bool(args.screenshot))
    try:
        if args.lesson:
            window.start_lesson(args.lesson)
        elif args.demo:
            window.opening.open_demo(args.demo, request)
        elif args.path:
            window.opening.open_path(args.path, request)
        if args.screenshot:
            _save_screenshot(app, window, args.screenshot)
        else:
            app.exec()
    finally:
        window.close()


def _save_screenshot(app: QApplication, window: MainWindow, path: Path) -> None:
    def check() -> None:
        if window.notices.problems or window.at_rest:
            app.exit()

    timer = QTimer(interval=_POLL_MS)
    timer.timeout.connect(check)
    timer.start()
    app.exec()
    for problem in window.notices.problems:
        raise InputError(problem)
    with replacing(path) as draft:
        if not window.grab().save(str(draft)):
            raise InputError(f"Cannot write {path} as a picture. Give a name that ends in .png.")
