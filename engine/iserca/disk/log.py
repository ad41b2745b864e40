"""The log file, which holds the traceback of each fault of ours."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from iserca.disk import home

_MOST_BYTES = 1_000_000


def log_path() -> Path:
    return home.folder("logs") / "iserca.log"


def report_fault(error: BaseException) -> str:
    """Write an unexpected exception to the log, and give a line about it for the user."""
    told = f"ISERCA met a fault of its own ({type(error).__name__}: {error})."
    with suppress(OSError):  # the file is open only now, as several processes share it
        handler = RotatingFileHandler(log_path(), "a", _MOST_BYTES, 1, "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        failure = (type(error), error, error.__traceback__)
        handler.handle(logging.makeLogRecord({"msg": told, "exc_info": failure}))
        handler.close()
        return f"{told} The details are in {log_path()}."
    return told
