"""Points against lines."""

import math
from collections.abc import Callable

from . import _core
from ._engine import Engine, or_default
from ._job import Geometries, Job, Rows
from ._layers import POINT, Array
from ._rows import feature_columns, pick, place_columns, point_geometry, track_columns


def _feet(query: Callable[..., dict[str, Array]], job: Job, reach: float, engine: Engine | None) -> Rows:
    job.require(0, [POINT])
    with job.naming_rows(a_is_points=True):
        found = query(or_default(engine), job.a.core, job.b.core, job.radius, reach)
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
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Find each point's nearest line, ring or point.

    One row for each point: a_fid, b_fid, b_part, b_arc, distance, lon and lat of the nearest place, b_dist
    along the feature, and side (+1 left, -1 right or 0).

    within: look no further. With nothing in reach, a frame has missing values, and arrays -1 and NaN.
    """
    return _feet(_core.nearest, Job(points, lines, radius=radius), within, engine)


def on_arc(
    points: Geometries,
    lines: Geometries,
    *,
    tolerance: float = 0.001,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """One row for each point and each feature within `tolerance` of it, with the columns of `nearest`."""
    return _feet(_core.on_arc, Job(points, lines, radius=radius), tolerance, engine)
