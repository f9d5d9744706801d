"""Results as pandas frames. Import it only where pandas is in use."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._layers import Array
from ._rows import Reader
from ._tables import Frame


@cache
def _categories(names: tuple[str, ...]) -> Any:
    return pd.CategoricalDtype(list(names))


def _labels_at(labels: Any, positions: Array, nulls: Array | None) -> Any:
    if nulls is None:
        return labels.take(positions).to_flat_index()
    labels, positions = labels.to_flat_index(), np.where(nulls, -1, positions)
    if labels.dtype.kind in "iu":  # Floats, which pandas would make of them, lose digits.
        return pd.array(labels.to_numpy()).take(positions, allow_fill=True)
    return pd.api.extensions.take(labels.array, positions, allow_fill=True)


def _labels_for(name: str, reader: Reader) -> Any:
    """What the numbers in such a column as a_fid stand for. Tracks count from 0."""
    side, _, meaning = name.removeprefix("r_").rpartition("_")
    if side not in ("", "a", "b") or meaning not in ("fid", "track"):
        return None
    place = len(reader.layers) - 1 if side == "b" else 0
    if reader.result.has_tracks(place):
        return reader.layers[place].track_labels if meaning == "track" else None
    return reader.layers[place].index if meaning == "fid" else None


def _to_pandas(labels: Any, kind: str, values: Any, extra: Any) -> Any:
    if kind == "choice":
        return pd.Categorical.from_codes(values, dtype=_categories(tuple(extra)))
    if kind == "time":
        return pd.DatetimeIndex(values.view("datetime64[us]"), tz="UTC")
    if kind == "integer" and labels is not None:
        return _labels_at(labels, values, extra)
    if kind == "boolean":
        return values != 0 if extra is None else pd.arrays.BooleanArray(values != 0, extra)
    return values if extra is None else pd.arrays.IntegerArray(values, extra)


def index_for(reader: Reader) -> Any:
    """The input's own labels, or its tracks' ids, where each of its features has at most one row."""
    key, place = reader.result.key, reader.result.annotated
    if place is not None:
        index = None if reader.result.has_tracks(place) else reader.layers[place].index
        return pd.RangeIndex(reader.result.rows) if index is None else index.take(reader.result.own_rows())
    key = next(
        (name for name in (key.replace("fid", "track"), key) if _labels_for(name, reader) is not None), ""
    )
    if not key:
        return pd.RangeIndex(reader.result.rows)
    labels, positions = _labels_for(key, reader), reader.column(key)[1]
    if (positions[1:] == positions[:-1]).any():  # As for the points of a multipoint.
        return pd.RangeIndex(reader.result.rows)
    return (
        labels
        if len(positions) == len(labels) and (positions[1:] > positions[:-1]).all()
        else labels.take(positions)
    )


def crs_of(crs: str | None) -> Any:
    """From the engine's text."""
    from ._crs import parsed

    return None if crs is None else parsed(crs or "EPSG:4326")


def to_frame(reader: Reader) -> Any:
    columns = {name: _to_pandas(_labels_for(name, reader), *reader.column(name)) for name in reader.places}
    columns = {
        name: column.array if isinstance(column, pd.Index) else column for name, column in columns.items()
    }
    place = reader.result.annotated
    if (
        place is not None
        and isinstance(table := reader.layers[place].table, Frame)
        and not reader.result.has_tracks(place)
    ):
        own = table.frame.take(reader.result.own_rows())
        return own.assign(**{name: column for name, column in columns.items() if name not in own})
    if not reader.result.has_geometry or not _has_geopandas():
        return pd.DataFrame(columns, index_for(reader), copy=False)

    import geopandas

    from ._geoframe import GeoFrame

    columns["geometry"] = geopandas.array.GeometryArray(reader.geometry(), crs_of(reader.result.crs))
    return GeoFrame(columns, index_for(reader), geometry="geometry", copy=False)


def with_own_columns(result: Any, frame: Any, positions: Array) -> Any:
    """Adds the columns of the frame's rows at these positions, with their types, ahead of the geometry."""
    own = frame.loc[:, frame.columns != getattr(frame, "active_geometry_name", None)]
    names = _core.distinct_names([*result.columns, *map(str, own.columns)])[len(result.columns) :]
    labels = [label if str(label) == name else name for label, name in zip(own.columns, names, strict=True)]
    own = own.take(positions).set_axis(result.index).set_axis(labels, axis=1)
    order = [*result.columns.drop("geometry", errors="ignore"), *labels, *{"geometry"} & {*result.columns}]
    return result.join(own)[order]


@cache
def _has_geopandas() -> bool:
    return find_spec("geopandas") is not None
