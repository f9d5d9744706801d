"""Lengths, distances and azimuths."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._engine import Engine, or_default
from ._errors import CoordinateError, InputError, UsageError, number
from ._inputs import Geometries
from ._job import Job, Rows
from ._layers import Array, as_floats
from ._rows import pick


def length(
    a: Geometries,
    *,
    ellipsoid: Literal["WGS84"] | None = None,
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Measure each feature: length, and azimuth1 and azimuth2 at its start and end.

    A frame has the input's index, or the tracks' ids, and no geometry.

    ellipsoid: measure geodesics on it, in place of arcs on the sphere.
    """
    if ellipsoid not in (None, "WGS84") or (ellipsoid and radius is not None):
        raise UsageError("give either a radius or ellipsoid='WGS84'")
    job = Job(a, snap=snap, radians=radians, radius=radius, engine=engine)
    job.refuse_points()
    if ellipsoid and job.body_radius != _core.EARTH_RADIUS:
        raise InputError(f"{job.datum.name} is not on Earth, which WGS84 describes")
    with job.naming_rows():
        found = _core.length(job.engine, job.a.core, job.sphere, ellipsoid is not None)
    return job.rows(pick(found, "length", "azimuth1", "azimuth2"), job.a.labels)


def _for_pairs(
    query: Callable[..., Array], angles: list[ArrayLike], sphere: _core.Sphere, engine: Engine | None
) -> Any:
    arrays = [as_floats(angle) for angle in angles]
    shape = np.broadcast(*arrays).shape
    ends = np.empty((2, *shape, 2))
    ends[0, ..., 0], ends[0, ..., 1], ends[1, ..., 0], ends[1, ..., 1] = arrays
    try:
        return query(or_default(engine), *ends.reshape(2, -1, 2), sphere).reshape(shape)[()]
    except CoordinateError as error:
        row = tuple(map(int, np.unravel_index(error.args[2], shape))) if len(shape) > 1 else error.row
        raise CoordinateError(error.reason, error.input, row, error.part, error.vertex) from None


def distance(
    lon1: ArrayLike,
    lat1: ArrayLike,
    lon2: ArrayLike,
    lat2: ArrayLike,
    *,
    radians: bool = False,
    radius: float = _core.EARTH_RADIUS,
    engine: Engine | None = None,
) -> Any:
    """Metres along the great circle, within 1 ulp. The arguments broadcast, and scalars give a scalar."""
    return _for_pairs(
        _core.distance,
        [lon1, lat1, lon2, lat2],
        _core.Sphere(number("radius", radius), bool(radians)),
        engine,
    )


def azimuth(
    lon1: ArrayLike,
    lat1: ArrayLike,
    lon2: ArrayLike,
    lat2: ArrayLike,
    *,
    radians: bool = False,
    engine: Engine | None = None,
) -> Any:
    """The angle clockwise from north on leaving the first point; NaN if the two coincide. It broadcasts."""
    return _for_pairs(
        _core.azimuth, [lon1, lat1, lon2, lat2], _core.Sphere(_core.EARTH_RADIUS, bool(radians)), engine
    )
