"""Keyword arguments, and how they become the text of the command's options."""

import math
from collections.abc import Hashable, Sequence
from datetime import timedelta
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ._engine import Engine

Length: TypeAlias = float | str  # Metres, or such as "12nmi".
Duration: TypeAlias = float | str | timedelta | np.timedelta64  # Seconds, or such as "30min".
Names: TypeAlias = str | Sequence[str]
Ellipsoid: TypeAlias = str | tuple[Length, float]  # "WGS84", "GRS80", or a radius and inverse flattening.
Edges: TypeAlias = Literal["auto", "arc", "linear"]
TimeUnit: TypeAlias = Literal["ns", "us", "ms", "s", "min", "h", "d"]


class Options(TypedDict, total=False):
    """What every verb takes. They mean what the command's options of these names do.

    Those of an input apply to both, or to one when they start with `a_` or `b_`. `while_` is `--while`.
    """

    by: Names
    annotate: bool
    wkt: bool  # Gives `length` and totals the geometry of their features.
    engine: Engine | None
    radians: bool
    radius: Length | None
    ellipsoid: Ellipsoid | None
    fields: Names
    where: str
    crs: Any
    edges: Edges
    edge_error: Length
    columns: Names
    nodata: Any
    skip_invalid: bool
    snap: Length | None
    track_id: Hashable | list[Hashable]
    single_track: bool
    time: Hashable | list[Hashable]
    time_unit: TimeUnit
    time_format: str
    values: Names
    max_gap: Length
    max_gap_time: Duration
    while_: str
    a_fields: Names
    a_where: str
    a_crs: Any
    a_edges: Edges
    a_edge_error: Length
    a_columns: Names
    a_nodata: Any
    a_skip_invalid: bool
    a_snap: Length | None
    a_track_id: Hashable | list[Hashable]
    a_single_track: bool
    a_time: Hashable | list[Hashable]
    a_time_unit: TimeUnit
    a_time_format: str
    a_values: Names
    a_max_gap: Length
    a_max_gap_time: Duration
    a_while: str
    b_fields: Names
    b_where: str
    b_crs: Any
    b_edges: Edges
    b_edge_error: Length
    b_columns: Names
    b_nodata: Any
    b_skip_invalid: bool
    b_snap: Length | None
    b_track_id: Hashable | list[Hashable]
    b_single_track: bool
    b_time: Hashable | list[Hashable]
    b_time_unit: TimeUnit
    b_time_format: str
    b_values: Names
    b_max_gap: Length
    b_max_gap_time: Duration
    b_while: str


def as_texts(name: str, value: Any) -> list[str] | None:
    """None if the option is as good as not given."""
    if value is None or value is False:
        return None
    if isinstance(value, str):
        if name.endswith("columns"):
            return value.split(",")
        return [_in_seconds(value) if name.endswith(("max_dt", "max_gap_time")) else value]
    if isinstance(value, bool | np.bool_):
        return [] if value else None
    if isinstance(value, timedelta | np.timedelta64):
        return [str(value / np.timedelta64(1, "s"))]
    if name.endswith("crs"):
        return [crs_text(value)]
    if isinstance(value, float) and value == math.inf:
        return {"gap": ["none"], "dt": ["any"]}.get(name.rsplit("_")[-1])
    if isinstance(value, Sequence | set | frozenset | np.ndarray):
        texts = [str(item) for item in value]
        return [",".join(texts)] if name.endswith(("time", "ellipsoid")) else texts
    return [str(float(value) if isinstance(value, np.floating) else value)]


def crs_text(crs: Any) -> str:
    """Of anything that pyproj takes."""
    if crs is None or isinstance(crs, str | int):
        return f"EPSG:{crs}" if isinstance(crs, int) else crs or ""
    from pyproj import CRS

    return CRS.from_user_input(crs).srs


def _in_seconds(duration: str) -> str:
    """The engine reads one number and its unit. pandas also reads such as "1 day 2 hours" and "00:30:00"."""
    if duration.lstrip("0123456789. ") in ("", "ms", "s", "min", "h", "d", "any"):
        return duration
    import pandas as pd

    try:
        return str(pd.Timedelta(duration) / pd.Timedelta(seconds=1))
    except ValueError:
        return duration
