import subprocess
import sys
from importlib.metadata import version

import pytest
from PIL import Image

from iserca_app import system_libraries
from iserca_app.cli import main


@pytest.fixture
def iserca(tmp_path, monkeypatch):
    monkeypatch.setenv("ISERCA_HOME", str(tmp_path / "home"))

    def run(*words):
        command = [sys.executable, "-m", "iserca_app", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)

    return run


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"iserca {version('iserca')}\n"


def test_a_screenshot_shows_the_links_and_leaves_no_project(iserca, tmp_path):
    (tmp_path / "links.csv").write_text("a,b,same\n0,1,yes\n0,170,no\n")
    done = iserca("--demo", "wine", "--links", "links.csv", "--screenshot", "out.png")
    assert (done.returncode, done.stderr) == (0, "")
    colors = Image.open(tmp_path / "out.png").convert("RGB").getcolors(1 << 20)
    assert any(red > 180 and green < 110 and 90 < blue < 150 for _, (red, green, blue) in colors)
    assert not list((tmp_path / "home").rglob("*.iserca"))


def test_an_absent_truth_column_is_one_line_that_lists_the_columns(iserca, write_table):
    done = iserca(write_table(), "--truth", "colour", "--screenshot", "out.png")
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "height, width, depth" in line


def test_an_absent_file_is_refused_without_a_window(capsys):
    assert main(["nowhere.csv"]) == 1
    assert "nowhere.csv" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems need nothing installed")
def test_missing_system_libraries_are_named_as_packages(monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system_libraries, "_loads", lambda library: "cursor" not in library)
    assert main([]) == 1
    assert "apt install libxcb-cursor0 " in capsys.readouterr().err
