"""Tables of fixes as lines."""

import math
import warnings
from collections.abc import Hashable, Sequence
from datetime import timedelta
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import InputError, UsageError, number
from ._inputs import as_layer
from ._job import Job
from ._layers import NO_OFFSETS, POINT, Array, Layer, Lines, Points, label_at

Duration: TypeAlias = float | str | timedelta | np.timedelta64

# With these after "a_" or "entry_", results have columns of their own.
_TAKEN_NAMES = {"fid", "track", "part", "arc", "time", "dist", "azimuth", "lon", "lat", "from"}


def seconds(duration: Duration) -> float:
    if isinstance(duration, Real) and not isinstance(duration, np.timedelta64):
        return float(duration)
    import pandas as pd

    if isinstance(duration, str) and not duration.rstrip()[-1:].isalpha() and ":" not in duration:
        raise UsageError(f"{duration!r} needs a unit, as in '30min'")
    try:
        return float(pd.Timedelta(duration) / pd.Timedelta(seconds=1))
    except ValueError as error:
        raise UsageError(f"{duration!r} is no duration: {error}") from None


def _column(frame: Any, name: Hashable) -> Any:
    if name in frame.columns:
        return frame[name]
    if name is not None and name in frame.index.names:
        return frame.index.get_level_values(name).to_series(index=frame.index)
    raise UsageError(f"there is no column {name!r} among {list(frame.columns)}")


def numbers(frame: Any, name: Hashable) -> Array:
    import pandas as pd

    column = _column(frame, name)
    if column.dtype.kind in "mM":
        raise InputError(f"{name!r} holds times, where numbers are needed")
    parsed = pd.to_numeric(column, errors="coerce")
    _refuse_first(frame, parsed.isna() & column.notna(), f"{name!r} is not a number")
    # Python's float rounds text correctly, and to_numeric need not.
    return np.asarray(column.to_numpy(np.float64, na_value=np.nan))


def _refuse_first(frame: Any, refused: Any, reason: str) -> None:
    if refused.any():
        raise InputError(f"row {label_at(frame.index, int(np.argmax(refused)))!r}: {reason}")


def _times(frame: Any, name: Hashable) -> Array:
    import pandas as pd

    column = _column(frame, name)
    if pd.api.types.is_numeric_dtype(column):
        raise InputError(f"{name!r} holds numbers. Give them a unit first, with pandas.to_datetime(unit=...)")
    times = pd.to_datetime(column, utc=True, format="ISO8601", errors="coerce")
    _refuse_first(frame, times.isna(), f"{name!r} is missing, or no ISO 8601 time")
    return np.asarray(
        (times.dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    )


def _track_ids(frame: Any, id: Hashable | list[Hashable]) -> tuple[Array, Any]:
    """Each row's track, and each track's label."""
    import pandas as pd

    names = id if isinstance(id, list) else [id]
    columns = [_column(frame, name) for name in names]
    for name, column in zip(names, columns, strict=True):
        _refuse_first(frame, column.isna(), f"{name!r} is missing")
    codes, ids = (columns[0] if len(names) == 1 else pd.MultiIndex.from_arrays(columns)).factorize()
    return codes, ids.set_names(names)


def _fixes(frame: Any, lon: Hashable, lat: Hashable, crs: Any) -> Layer:
    if lon is None and lat is None and hasattr(frame, "active_geometry_name"):
        fixes = as_layer(frame)
        if len(fixes.feature_offsets):
            _refuse_first(frame, np.diff(fixes.feature_offsets) != 1, "a fix must be one point")
    else:
        columns = numbers(frame, "lon" if lon is None else lon), numbers(frame, "lat" if lat is None else lat)
        fixes = Points(np.column_stack(columns))
        fixes.index = frame.index
    if crs is not None:
        fixes.crs = crs
    return fixes


def tracks(
    frame: Any,
    id: Hashable | list[Hashable] = None,
    time: Hashable = None,
    *,
    lon: Hashable = None,
    lat: Hashable = None,
    values: str | Sequence[str] = (),
    max_gap: float = math.inf,
    max_gap_time: Duration = math.inf,
    crs: Any = None,
    radians: bool = False,
    radius: float | None = None,
) -> Lines:
    """Join the rows of a DataFrame, or of a GeoDataFrame of points, into lines for any verb.

    id: the column that tells tracks apart, or a list of them. Without one, all rows are one track.
    time: the column that orders each track, of datetimes or ISO 8601 text, in UTC unless they name a zone.
    lon, lat: the columns of coordinates. Default: the geometry, or else "lon" and "lat".
    values: columns that results should have, interpolated along the arcs.
    max_gap, max_gap_time: break a track into parts at longer steps: metres, and seconds or a timedelta.
    crs: that of the coordinates. Default: the geometry's own, and for columns longitude and latitude.
    radians: the coordinates are radians, and have no CRS.
    """
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"tracks are made from a DataFrame, not from a {type(frame).__name__}")
    max_gap = number("max_gap", max_gap)
    names = [values] if isinstance(values, str) else values
    if taken := _TAKEN_NAMES.intersection(names):
        raise UsageError(f"rename the column {taken.pop()!r}, since results use that name themselves")
    if time is None and seconds(max_gap_time) != math.inf:
        raise UsageError("max_gap_time needs a time")
    job = Job(_fixes(frame, lon, lat, crs), radians=radians, radius=radius)
    if radians and not job.a.radians:
        raise UsageError(f"coordinates in radians have no CRS, but these have {job.datum.name}")
    job.require(0, [POINT])
    codes, ids = (NO_OFFSETS, None) if id is None else _track_ids(frame, id)
    times = np.empty(0) if time is None else _times(frame, time)
    with job.naming_rows(a_is_points=True):
        built = _core.tracks(job.a.core, codes, times, job.radius, max_gap, seconds(max_gap_time))

    order = built["order"]
    lines = Lines(
        job.a.coordinates.take(order, 0), built["part_offsets"], built["feature_offsets"], crs=job.crs
    )
    lines.index, lines.track_ids = pd.RangeIndex(len(lines)), ids
    lines.radians = job.radians
    lines.times = None if time is None else times[order]
    lines.values = {name: numbers(frame, name)[order] for name in names}
    if max_gap == math.inf:
        count, suggested = _core.long_steps(lines.core, job.radius)
        if count:
            advice = f"If they are gaps in the record, give max_gap={suggested:g}"
            warnings.warn(f"Steps far longer than their track's usual one: {count}. {advice}", stacklevel=2)
    return lines
