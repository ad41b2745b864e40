import numpy as np
import pytest
from PIL import Image

from iserca.data.opening import import_file
from iserca.data.project import Project
from iserca.io.options import ReadOptions
from iserca.io.reading import read


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ISERCA_HOME", str(folder))
    return folder


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def table(write):
    """Reads text as a file."""

    def table(content, name="table.csv", **options):
        return read(write(content, name), ReadOptions(**options))

    return table


@pytest.fixture
def opened():
    """Imports a file and opens its project, which is closed after the test."""
    projects = []

    def opened(path, **options):
        projects.append(Project.open(import_file(path, ReadOptions(**options)).path))
        return projects[-1]

    yield opened
    for project in projects:
        project.close()


@pytest.fixture
def fruit_text():
    """60 rows in three clear groups: row i is of kind i % 3, and has the id `first` + i."""

    def fruit_text(first=0, n_rows=60):
        rng = np.random.default_rng(first)
        lines = ["id,weight,length,sugar,class"]
        for row in range(n_rows):
            values = 10 + 8 * np.eye(3)[row % 3] + rng.normal(size=3)
            kind = ("apple", "pear", "plum")[row % 3]
            lines.append(f"F{first + row:03},{','.join(f'{v:.2f}' for v in values)},{kind}")
        return "\n".join(lines) + "\n"

    return fruit_text


@pytest.fixture
def fruit(write, fruit_text):
    return write(fruit_text(), "fruit.csv")


@pytest.fixture
def photos(tmp_path):
    """Six dark and six light pictures, in two subfolders."""
    rng = np.random.default_rng(0)
    for shade, low in (("dark", 0), ("light", 190)):
        (tmp_path / "photos" / shade).mkdir(parents=True)
        for number in range(6):
            pixels = rng.integers(low, low + 60, (12, 16), np.uint8)
            Image.fromarray(pixels).save(tmp_path / "photos" / shade / f"{number}.png")
    return tmp_path / "photos"
