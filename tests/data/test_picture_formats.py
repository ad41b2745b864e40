"""Pictures as phones, instruments and data hubs save them."""

import io
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from pyarrow import parquet

from iserca.edits import Role
from iserca.io.options import ReadOptions
from iserca.io.reading import read
from iserca.table.thumbnails import open_picture

ORANGE = (250, 120, 10)


def png(color, size=(8, 8)):
    Image.new("RGB", size, color).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_heic_avif_and_jfif_are_read(tmp_path):
    shutil.copy(Path(__file__).with_name("orange.heic"), tmp_path / "a.HEIC")
    Image.new("RGB", (64, 48), ORANGE).save(tmp_path / "b.avif")
    Image.new("RGB", (64, 48), ORANGE).save(tmp_path / "c.jfif")
    pictures = np.array(read(tmp_path).pictures(range(3)))
    np.testing.assert_allclose(pictures, np.broadcast_to(ORANGE, (3, 48, 64, 3)), atol=6)


def test_twelve_bit_color_fills_the_range():
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    row = np.array([[4095, 0, 0], [0, 2048, 100]], ">u2").tobytes()
    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 16, 2, 0, 0, 0)
    chunks = header, b"IDAT" + zlib.compress(b"\0" + row), b"IEND"
    picture = open_picture(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    assert np.asarray(picture).tolist() == [[[255, 0, 0], [0, 128, 6]]]


def test_parquet_holds_pictures_with_or_without_paths(tmp_path):
    cells = [{"bytes": png((n, 0, 0)), "path": f"{n}.png" if n % 2 else None} for n in range(70)]
    cells[3]["bytes"], cells[4] = b"broken", None
    parquet.write_table(pa.table({"image": cells, "label": [0, 1] * 35}), tmp_path / "a.parquet")
    dataset = read(tmp_path / "a.parquet")
    assert dataset.roles == {"image": Role.PICTURE, "label": Role.TRUTH}
    assert dataset.cells([1, 68], ["image"]) == [["1.png"], ["68"]]
    assert dataset.pictures([69])[0][0, 0].tolist() == [69, 0, 0]
    assert dataset.skipped == ("3.png: not a picture", "4: not found")


def test_sound_in_parquet_is_no_picture(tmp_path):
    cells = [{"bytes": b"RIFF....WAVE", "path": f"{n}.wav"} for n in range(5)]
    parquet.write_table(pa.table({"audio": cells, "x": np.arange(5) / 3}), tmp_path / "a.parquet")
    assert not read(tmp_path / "a.parquet").has_pictures


@pytest.mark.parametrize(
    ("folders", "classes"),
    [
        ("train/cat train/dog test/cat Val/dog", {"cat", "dog"}),
        ("cat/train cat/test dog/train", {"cat", "dog"}),
        ("train/cat train/dog test", {"cat", "dog"}),
        ("train/bus train/train test/train", {"bus", "train"}),
        ("cat/black dog/black", {"cat/black", "dog/black"}),
    ],
)
def test_the_splits_of_a_data_set_are_no_classes(write, tmp_path, folders, classes):
    for folder in folders.split():
        write(png(ORANGE), f"{folder}/1.png")
    dataset = read(tmp_path, ReadOptions(subfolders="labels"))
    assert set(dataset.categories("folder")[1]) == classes
