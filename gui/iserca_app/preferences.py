"""What the app remembers between runs, apart from projects."""

from PySide6.QtCore import QSettings

from iserca.disk import home


def preferences() -> QSettings:
    try:
        path = str(home.folder("settings") / "window.ini")
    except OSError:  # opening data explains what is wrong with the folder
        path = ""
    return QSettings(path, QSettings.Format.IniFormat)
