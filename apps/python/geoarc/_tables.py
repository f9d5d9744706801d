"""The columns of pandas frames and of Arrow tables, which the engine asks for by name."""

import json
import sqlite3
from collections.abc import Hashable, Mapping
from contextlib import closing
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._errors import InputError
from ._layers import Column, Layer

ADDED = "(given)"  # Ends the name of each column that a call adds to an input.


@dataclass
class Frame:
    """A pandas frame's columns and named index levels, and any that a call adds."""

    frame: Any
    added: dict[str, Any] = field(default_factory=dict)

    def has(self, names: Any) -> bool:
        own = [*self.frame.columns, *self.frame.index.names]
        return all(name in own for name in (names if isinstance(names, list) else [names]))

    def column(self, name: Hashable) -> Any:
        if name in self.frame.columns:
            return self.frame[name]
        return self.frame.index.get_level_values(name).to_series()

    def attach(self, source: _core.Source) -> None:
        frame, added = self.frame, self.added
        geometry = getattr(frame, "active_geometry_name", None)
        own = (
            []
            if frame is None
            else [*frame.columns, *(n for n in frame.index.names if n is not None and n not in frame.columns)]
        )
        names = [name for name in own if name != geometry and name not in added] + list(added)
        source.set_columns(
            [str(name) for name in names],
            lambda at: _to_field(added[names[at]] if names[at] in added else self.column(names[at])),
        )


def with_column(layer: Layer, name: str, column: Any) -> tuple[Layer, str]:
    """A copy with another column, and the name that the engine knows that by."""
    layer, table, name = copy(layer), layer.table or Frame(None), f"{name} {ADDED}"
    if not isinstance(table, Frame):
        raise InputError("give the name of one of the Arrow table's columns, in place of an array")
    layer.table, layer.kept = Frame(table.frame, table.added | {name: column}), None
    return layer, name


def with_track_numbers(layer: Layer, id: Any) -> tuple[Layer, str]:
    import pandas as pd

    names = id if isinstance(id, list) else [id]
    columns = [layer.table.column(name) for name in names]
    codes, labels = (columns[0] if len(names) == 1 else pd.MultiIndex.from_arrays(columns)).factorize(
        sort=True
    )
    nulls = codes < 0 if len(names) == 1 else np.any([column.isna() for column in columns], axis=0)
    layer, name = with_column(layer, "track", pd.Series(pd.arrays.IntegerArray(codes, nulls), copy=False))
    layer.track_labels = labels.set_names(names)
    return layer, name


def _to_field(column: Any) -> _core.Field:
    if isinstance(column, np.ndarray):
        return _core.Field.of_reals(column)
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.convert_dtypes()
    nulls, kind = column.isna().to_numpy(), column.dtype.kind
    if kind in "biu":
        return _core.Field.of_integers(column.to_numpy(np.int64, na_value=0), nulls, kind == "b")
    if kind == "f":
        return _core.Field.of_reals(column.to_numpy(np.float64, na_value=np.nan))
    if kind == "M":
        times = pd.DatetimeIndex(column)
        return _core.Field.of_times(times.asi8, nulls, 1000 ** ["s", "ms", "us", "ns"].index(times.unit))
    return _core.Field.of_texts([str(cell) for cell in column.to_numpy(object)], nulls)


class Arrow:
    """Any table that offers an Arrow stream. Metadata of GeoArrow or GeoParquet describes its geometry."""

    def __init__(self, data: Any, layer: Layer) -> None:
        self.table = table = _core.ArrowTable(data.__arrow_c_stream__())
        self.geometry: int | None = None
        geo = json.loads(table.metadata("geo") or "{}")
        described: dict[int, dict[str, Any]] = {}
        for column, name in enumerate(table.names):
            extension, _, encoding = table.metadata("ARROW:extension:name", column).partition(".")
            if extension in ("geoarrow", "ogc"):
                described[column] = json.loads(table.metadata("ARROW:extension:metadata", column) or "{}") | {
                    "encoding": encoding
                }
            elif name in geo.get("columns", ()):
                described[column] = geo["columns"][name]
            elif table.is_binary(column) and name.lower() in ("geometry", "geom", "wkb", "wkb_geometry"):
                described[column] = {"encoding": "wkb"}
        if len(described) > 1:
            primary = geo.get("primary_column", "geometry")
            described = {
                column: about for column, about in described.items() if table.names[column] == primary
            } or described
        if len(described) > 1:
            names = [table.names[column] for column in described]
            raise InputError(f"the table has several geometries: {names}. Select one")
        self.geometry, about = next(iter(described.items()), (None, {}))
        self.encoding, self.declares_arcs = (
            about.get("encoding", "").lower(),
            about.get("edges") == "spherical",
        )
        crs = about.get("crs")
        layer.crs = json.dumps(crs) if isinstance(crs, dict) else crs

    def has(self, name: Any) -> bool:
        return name in self.table.names

    def attach(self, source: _core.Source) -> None:
        source.set_arrow(self.table, self.geometry, self.encoding, self.declares_arcs)


def _cells(kind: str, values: Any, nulls: Any) -> Any:
    if kind == "time":  # As text that compares with such as '2024-05-01 10:00'.
        return [None if time is None else str(time) for time in values.view("datetime64[us]").tolist()]
    return values if kind == "text" else np.ma.array(values, mask=False if nulls is None else nulls).tolist()


def select(condition: str, columns: Mapping[str, Column], rows: int) -> list[int]:
    """1 for each row that meets a condition in SQL, and 0 for the rest."""
    names = "".join(f", [{name}]" for name in columns)
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("PRAGMA case_sensitive_like = ON")
            database.execute(f"CREATE TABLE rows(_row{names})")
            cells = zip(range(rows), *(_cells(*column) for column in columns.values()), strict=True)
            database.executemany(f"INSERT INTO rows VALUES(?{', ?' * len(columns)})", cells)
            return [row[0] for row in database.execute(f"SELECT ({condition}) IS TRUE FROM rows")]
        except sqlite3.Error as error:
            raise InputError(f"cannot apply the condition {condition!r}: {error}") from None
