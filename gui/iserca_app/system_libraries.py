"""Finds the Linux libraries that Qt needs and pip cannot install, before Qt aborts over them."""

import ctypes
import os
import sys
from importlib import import_module

from iserca.errors import InputError, reason

# Library: its package on Debian and Ubuntu, and on Fedora.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, names))


def obstacle() -> str | None:
    """What keeps a window from opening, and how to fix it."""
    if sys.platform != "linux":
        return None
    if not has_display():
        return "There is no display to open a window on. 'iserca --help' lists what works without."
    default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or default).startswith("xcb")
    needed = _ALWAYS | (_FOR_X11 if on_x11 else {})
    missing = [packages for library, packages in needed.items() if not _loads(library)]
    if not missing:
        return None
    debian, fedora = (" ".join(packages) for packages in zip(*missing, strict=True))
    return (
        "The window needs system libraries that are missing. Install them with\n"
        f"  sudo apt install {debian}    (Debian, Ubuntu)\n"
        f"  sudo dnf install {fedora}    (Fedora)"
    )


def load_qt() -> None:
    """Raises InputError if it fails, as when conda's own Qt or ICU libraries are found first."""
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise InputError(
            f"Qt, which draws the window, does not load ({reason(error)}). Under conda or "
            "Anaconda, their libraries can hide those that it needs: install ISERCA with a "
            "Python from python.org, in a new environment (python -m venv)."
        ) from error


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
