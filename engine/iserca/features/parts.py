"""How each kind of column becomes numbers, in a way that also applies to new rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa

from iserca.arrays import Floats, lookup
from iserca.disk.database import Database
from iserca.edits import Role
from iserca.errors import InputError
from iserca.features import encoders, pixels, words
from iserca.features.pretrained import models
from iserca.progress import Progress
from iserca.table.cells import encoded, loose_positions
from iserca.table.columns import Column, Kind
from iserca.table.dataset import Dataset
from iserca.table.limits import batch_rows
from iserca.table.store import MemoryStore, as_matrix, as_vectors
from iserca.table.vectors import vector_rows

_MODELS = "model/"  # the series that are not one value a row start with this
_MOST_CATEGORIES = 50  # the commonest ones of a column each get a feature
_FAR_OFFSET = 100  # standard deviations from zero, past which float32 starts to lose digits
_SAFE_SPREAD = (1e-12, 1e12)  # float32 can still square these
_PROBED_ROWS, _SAME_MODEL = 4, 0.999  # rows that are encoded again, and the cosine that they need


@dataclass(frozen=True)
class Part:
    """The features that come from one column."""

    source: str
    block: str  # "numbers", "categories", "common scale", "embeddings", "texts" or "pictures"
    names: list[str]
    values: Callable[[Dataset], Iterator[Floats]]  # for all rows in order, some at a time
    offset: float = 0.0  # `values` gives (the cell - offset) * factor
    factor: float = 1.0
    image_shape: tuple[int, ...] | None = None
    of_texts: Callable[[pa.Array], Floats] | None = None  # for any texts, if the column holds some
    is_encoded: bool = False  # by a pretrained model


def block_of(column: Column, role: Role) -> str:
    """The block in which a column is weighed."""
    if role != Role.FEATURE:
        return "texts" if role == Role.TEXT else "pictures"
    if column.kind == Kind.NUMBER:
        return "common scale" if column.common_scale else "numbers"
    return "embeddings" if column.kind == Kind.VECTOR else "categories"


def fit_part(
    dataset: Dataset, name: str, role: Role, model: str | None, progress: Progress
) -> Part:
    column = dataset.column(name)
    if role not in column.allowed_roles:
        raise InputError(f"The {column.kind} column {name!r} cannot have the role {role}.")
    match block := block_of(column, role):
        case "numbers" | "common scale":
            return _number(column, block)
        case "categories":
            return _category(dataset, name)
        case "embeddings":
            return _vector(dataset, name)
        case _ if model:
            return _encoded(dataset, name, block, model, progress)
        case "texts":
            return _words(dataset, name, progress)
        case _:
            return _pixels(dataset, name, progress)


def _number(column: Column, block: str) -> Part:
    mean, spread = column.mean or 0.0, column.spread
    is_safe = not spread or _SAFE_SPREAD[0] < spread < _SAFE_SPREAD[1]
    offset = mean if abs(mean) > _FAR_OFFSET * spread else 0.0
    factor = 1.0 if is_safe else min(1 / spread, 1e300)

    def values(dataset: Dataset) -> Iterator[Floats]:
        numbers = dataset.numbers(column.name)
        numbers[np.isnan(numbers)] = mean
        yield ((numbers - offset) * factor if offset or not is_safe else numbers)[:, None]

    return Part(column.name, block, [column.name], values, offset, factor)


def _category(fitted: Dataset, name: str) -> Part:
    codes, distinct = encoded(fitted.values(name))
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    common = np.argsort(-counts, kind="stable")[: 1 if len(counts) == 2 else _MOST_CATEGORIES]
    # One row for each common value, then one for any other value, and the average for none.
    table = np.vstack([np.eye(len(common) + 1, len(common)), counts[common] / counts.sum()])
    row_of = np.full(len(distinct) + 1, len(common))
    row_of[common] = np.arange(len(common))
    if len(distinct) == 2:
        row_of[-1] = -1  # or a new value would pass for the rarer of the two

    def values(dataset: Dataset) -> Iterator[Floats]:
        codes, found = encoded(dataset.values(name))
        rows = lookup(row_of[loose_positions(found, distinct)], codes, -1)
        step = batch_rows(len(common))
        yield from (table[rows[at : at + step]] for at in range(0, len(rows), step))

    names = [f"{name} = {value}" for value in distinct.take(common).to_pylist()]
    return Part(name, "categories", names, values)


def _vector(fitted: Dataset, name: str) -> Part:
    width = fitted.column(name).width

    def raw(dataset: Dataset) -> Iterator[Floats]:
        return (vector_rows(piece, width) for piece in dataset.pieces(name))

    total, count = np.zeros((2, width))
    for matrix in raw(fitted):
        total += matrix.sum(axis=0, where=np.isfinite(matrix))
        count += np.isfinite(matrix).sum(axis=0)
    mean = total / np.maximum(count, 1)

    def values(dataset: Dataset) -> Iterator[Floats]:
        return (np.where(np.isfinite(matrix), matrix, mean) for matrix in raw(dataset))

    return Part(name, "embeddings", _numbered(name, width), values, is_encoded=True)


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name} {number + 1}" for number in range(count)]


Compute = Callable[[Dataset, int, int], Floats]  # the features of a range of rows


def _kept(
    fitted: Dataset, key: str, compute: Compute, step: int, report: Callable[[int, int], None]
) -> tuple[int, Callable[[Dataset], Iterator[Floats]]]:
    """Features that are slow to compute. Each step is stored, so stopped work is resumed."""
    store, n_rows = fitted.store, fitted.n_rows
    if store.length(key) < n_rows and not store.writable:
        store = MemoryStore()
    for start in range(store.length(key), n_rows, step):
        report(start, n_rows)
        store.write(start, {key: as_vectors(compute(fitted, start, min(start + step, n_rows)))})

    def values(dataset: Dataset) -> Iterator[Floats]:
        if dataset is fitted:
            return map(as_matrix, store.pieces(key, 0, n_rows))
        starts = range(0, dataset.n_rows, step)
        return (compute(dataset, at, min(at + step, dataset.n_rows)) for at in starts)

    return store.value(key, 0).type.list_size, values


def _model(fitted: Dataset, key: str, fit: Callable[[], pa.Array]) -> pa.Array:
    """Something that is fitted once and stored, so that new rows are treated as the old were."""
    store, key = fitted.store, _MODELS + key
    if length := store.length(key):
        return store.read(key, 0, length)
    model = fit()
    if store.writable:
        store.write(0, {key: model})
    return model


def _pixels(fitted: Dataset, name: str, progress: Progress) -> Part:
    stored = _model(fitted, "pixels", lambda: pa.array(pixels.pixel_shape(fitted)))
    shape = tuple(stored.to_pylist())

    def compute(dataset: Dataset, start: int, stop: int) -> Floats:
        return pixels.scaled_pixels(dataset, start, stop, shape)

    width, values = _kept(
        fitted, "pixels", compute, 1024, lambda at, n: progress("Scaling pictures", at / n)
    )
    return Part(name, "pictures", _numbered("pixel", width), values, image_shape=shape)


def _words(fitted: Dataset, name: str, progress: Progress) -> Part:
    key = f"words/{fitted.n_rows}/{fitted.position(name)}"  # added rows bring new words

    def fit() -> pa.Array:
        progress("Counting words", None)
        return words.fit_word_model(fitted, name)

    model = _model(fitted, key, fit)

    def compute(dataset: Dataset, start: int, stop: int) -> Floats:
        return words.word_features(dataset.values(name, start, stop), model)

    width, values = _kept(
        fitted, key, compute, 20_000, lambda at, n: progress("Counting words", at / n)
    )
    of_texts = partial(words.word_features, model=model)
    return Part(name, "texts", _numbered(name, width), values, of_texts=of_texts)


def _encoded(fitted: Dataset, name: str, block: str, model: str, progress: Progress) -> Part:
    key, is_pinned = f"encoded/{fitted.position(name)}/{model}", models.split(model)[1] is not None

    def encode(dataset: Dataset, start: int, stop: int) -> Floats:
        if block == "texts":
            return encoders.encode_texts(model, dataset.values(name, start, stop))
        if not is_pinned:
            thumbnails = list(pixels.stored_pictures(dataset, start, stop))
            return encoders.encode_pictures(model, thumbnails)
        return encoders.encode_pictures(model, pixels.best_pictures(dataset, start, stop), side())

    @cache
    def side() -> int:
        return int(_model(fitted, key, lambda: pa.array([pixels.encoder_side(fitted)]))[0].as_py())

    @cache
    def check() -> None:
        """Without a revision, only the stored vectors can say whether the model is theirs."""
        if not is_pinned and (stop := min(fitted.store.length(key), _PROBED_ROWS)):
            stored, fresh = as_matrix(fitted.store.read(key, 0, stop)), encode(fitted, 0, stop)
            if stored.shape != fresh.shape or (stored * fresh).sum(axis=1).min() < _SAME_MODEL:
                raise InputError(
                    f"The model {model!r} no longer gives the vectors that the project holds. "
                    "Switch the column's encoder off and on again, to encode all rows anew."
                )

    def compute(dataset: Dataset, start: int, stop: int) -> Floats:
        check()
        return encode(dataset, start, stop)

    def of_texts(texts: pa.Array) -> Floats:
        check()
        return encoders.encode_texts(model, texts)

    report = encoders.countdown(f"Encoding {block}", progress)
    width, values = _kept(fitted, key, compute, encoders.ROWS_A_STEP[block], report)
    reader = of_texts if block == "texts" else None
    return Part(name, block, _numbered(name, width), values, of_texts=reader, is_encoded=True)


def forget_beyond(database: Database, n_rows: int) -> None:
    """Delete what a killed job stored for more rows than the project has."""
    database.query(
        "DELETE FROM tiles WHERE start >= ? AND series NOT GLOB ?", n_rows, _MODELS + "*"
    )
    for (series,) in database.query(
        "SELECT DISTINCT series FROM tiles WHERE series GLOB '*words/*'"
    ):
        if int(series.removeprefix(_MODELS).split("/")[1]) > n_rows:
            database.query("DELETE FROM tiles WHERE series = ?", series)
