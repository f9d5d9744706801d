"""Points against lines."""

import math
from collections.abc import Callable

from . import _core
from ._engine import Engine
from ._errors import number
from ._inputs import Geometries
from ._job import Job, Rows
from ._layers import POINT, Array
from ._rows import feature_columns, pick, place_columns, point_geometry, track_columns


def _feet(query: Callable[..., dict[str, Array]], job: Job, reach: float) -> Rows:
    job.require(0, [POINT])
    with job.naming_rows(a_is_points=True):
        found = query(job.engine, job.a.core, job.b.core, job.sphere, reach)
    return job.rows(
        feature_columns("a_", job.a, lambda: job.a.features_of(found["point"]))
        | place_columns("b_", job.b, found["b_vertex"])
        | pick(found, "distance", "lon", "lat", "b_dist", "side")
        | track_columns("b_", job.b, found)
        | point_geometry(found["lon"], found["lat"])
    )


def nearest(
    points: Geometries,
    lines: Geometries,
    *,
    within: float = math.inf,
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Find each point's nearest line, ring or point.

    One row for each point: a_fid, b_fid, b_part, b_arc, distance, lon and lat of the nearest place, b_dist
    along the feature, and side (+1 left, -1 right or 0).

    within: look no further. With nothing in reach, a frame has missing values, and arrays -1 and NaN.
    """
    job = Job(points, lines, snap=snap, radians=radians, radius=radius, engine=engine)
    return _feet(_core.nearest, job, number("within", within))


def on_arc(
    points: Geometries,
    lines: Geometries,
    *,
    tolerance: float = 0.001,
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """One row for each point and each feature within `tolerance` of it, with the columns of `nearest`."""
    job = Job(points, lines, snap=snap, radians=radians, radius=radius, engine=engine)
    return _feet(_core.on_arc, job, number("tolerance", tolerance))
