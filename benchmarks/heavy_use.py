"""The real window with many links, many groups, an hour's edits, and a large folder of pictures."""

import time
from pathlib import Path

import numpy as np
from driver import Driver, live_loop, memory, ms, print_table, scratch_folder, write_generated
from PIL import Image

from iserca.edits import Batch, Confirm, Link

N_ROWS, N_LINKS, N_GROUPS, N_PICTURES = 10_000, 2000, 200, 5000
EDITS_AN_HOUR = 1800


def open_generated(driver: Driver, folder: Path, n_groups: int) -> np.ndarray:
    driver.window.close_project()
    write_generated(path := folder / f"{n_groups}.npz", N_ROWS, n_groups)
    driver.open(path)
    return np.load(path)["y"]


def many_links(driver: Driver, folder: Path) -> dict[str, str]:
    classes, rng = open_generated(driver, folder, 10), np.random.default_rng(1)
    pairs = (rng.choice(N_ROWS, 2, replace=False).tolist() for _ in range(N_LINKS))
    links = tuple(Link(a, b, bool(classes[a] == classes[b])) for a, b in pairs)
    driver.workspace.session.apply(Batch(links))
    return live_loop(driver, classes)


def many_groups(driver: Driver, folder: Path) -> dict[str, str]:
    classes = open_generated(driver, folder, N_GROUPS)
    sets = (Confirm(np.flatnonzero(classes == k)[:3], f"kind {k}") for k in range(N_GROUPS))
    driver.workspace.session.apply(Batch(tuple(sets)))
    return live_loop(driver, classes)


def an_hour(driver: Driver, folder: Path) -> str:
    """An answer every two seconds, without the pauses. Every 200 are undone, so that any growth
    is a leak and not a larger model."""
    classes, workspace = open_generated(driver, folder, 10), driver.workspace
    sizes = []
    driver.window.slow.worker.stop()
    for number in range(1, EDITS_AN_HOUR + 1):
        driver.until(lambda: workspace.card.question)
        if number % 10 == 0:
            driver.until(lambda: workspace.learning.idle)
        driver.answer(classes)
        if number % 200 == 0:
            driver.rest()
            sizes.append(memory())
            workspace.session.move_to(0)
    return "Memory after each 200 answers (MB): " + ", ".join(f"{size:.0f}" for size in sizes)


def pictures(driver: Driver, folder: Path) -> str:
    rng, window = np.random.default_rng(0), driver.window
    (photos := folder / "photos").mkdir()
    for number in range(N_PICTURES):
        blobs = Image.fromarray(rng.integers(256, size=(6, 8, 3), dtype=np.uint8))
        blobs.resize((640, 480)).save(photos / f"{number}.jpg")
    window.close_project()
    reading = driver.seconds(lambda: driver.open(photos), lambda: True)
    driver.rest()
    workspace = driver.workspace
    bar, frames = workspace.browser.grid.verticalScrollBar(), []
    for _ in range(200):
        began = time.perf_counter()
        bar.setValue(bar.value() + 1)
        driver.app.processEvents()
        frames.append(time.perf_counter() - began)
    workspace.session.save_as(project := folder / "photos.iserca")
    driver.rest()
    window.close_project()
    reopening = driver.seconds(lambda: driver.open(project), lambda: driver.workspace.card.question)
    return (
        f"{N_PICTURES:,} JPEG files: read in {reading:.1f} s, reopened to the first question in "
        f"{reopening:.1f} s. A frame of the scrolling gallery, median / 95th percentile: "
        f"{ms(*np.quantile(frames, [0.5, 0.95]))} ms"
    )


def main() -> None:
    with scratch_folder() as folder:
        driver = Driver()
        print_table(
            {
                f"{N_LINKS:,} links": many_links(driver, folder),
                f"{N_GROUPS} groups": many_groups(driver, folder),
            }
        )
        print("", an_hour(driver, folder), pictures(driver, folder), sep="\n\n")
        driver.window.close()


if __name__ == "__main__":
    main()
