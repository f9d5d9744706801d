"""Where lines meet."""

import math
from collections.abc import Collection
from functools import partial
from typing import Literal

import numpy as np

from . import _core
from ._engine import Engine
from ._errors import UsageError, choose, number
from ._inputs import Geometries
from ._job import Job, Rows
from ._layers import Array
from ._rows import Derived, Names, Table, pick, place_columns, point_geometry, track_columns
from ._tracks import Duration, seconds

Kind = Literal["cross", "touch", "overlap"]


def _of_overlaps(found: dict[str, Array], name: str) -> Array:
    column = np.full(len(found["kind"]), np.nan)
    column[found["overlap_row"]] = found[name]
    return column


def _table(job: Job, found: dict[str, Array], measures: bool) -> Table:
    table: Table = {"kind": Names(found["kind"], _core.ContactKind)}
    table |= place_columns("a_", job.a, found["a_vertex"]) | place_columns("b_", job.b, found["b_vertex"])
    table |= pick(found, "lon", "lat")
    table |= {name: Derived(partial(_of_overlaps, found, name)) for name in ("end_lon", "end_lat", "length")}
    if measures:
        table |= pick(found, "a_dist", "b_dist", "a_azimuth", "b_azimuth", "angle", "direction")
    table |= track_columns("a_", job.a, found) | track_columns("b_", job.b, found)
    a_time, b_time = table.get("a_time"), table.get("b_time")
    if isinstance(a_time, Derived) and isinstance(b_time, Derived):
        table["dt"] = Derived(lambda: b_time.compute() - a_time.compute())
    return table | point_geometry(found["lon"], found["lat"])


def intersect(
    a: Geometries,
    b: Geometries = None,
    *,
    kind: Kind | Collection[Kind] = ("cross", "touch", "overlap"),
    pairs: Literal["all", "between", "within"] = "all",
    measures: bool = False,
    min_angle: float = 0.0,
    max_dt: Duration = math.inf,
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Find where the lines of `a` meet those of `b`, or each other. Polygons count as their rings.

    One row for each contact, sorted along `a`: kind, a_fid, a_part, a_arc, b_fid, b_part, b_arc, lon, lat,
    and for overlaps end_lon, end_lat and length.

    kind: which contacts to keep.
    pairs: with one input, keep contacts between features, or within one.
    measures: add a_dist, b_dist, a_azimuth, b_azimuth, angle and direction.
    min_angle: keep contacts at this angle or steeper.
    max_dt: keep contacts that tracks pass this close in time: seconds, or a timedelta.
    """
    kinds = {choose(_core.ContactKind, name) for name in ([kind] if isinstance(kind, str) else kind)}
    job = Job(*([a] if b is None else [a, b]), snap=snap, radians=radians, radius=radius, engine=engine)
    job.refuse_points()
    if seconds(max_dt) != math.inf and any(layer.times is None for layer in job.layers):
        raise UsageError("max_dt needs inputs from geoarc.tracks() with a time")
    with job.naming_rows():
        found = _core.intersect(
            job.engine,
            job.a.core,
            None if b is None else job.b.core,
            job.sphere,
            [choice in kinds for choice in _core.ContactKind],
            choose(_core.Pairs, pairs),
            number("min_angle", min_angle),
            any([measures, *(layer.times is not None or layer.values for layer in job.layers)]),
            bool(measures),
            seconds(max_dt),
            np.empty(0) if job.a.times is None else job.a.times,
            np.empty(0) if job.b.times is None else job.b.times,
        )
    return job.rows(_table(job, found, measures))
