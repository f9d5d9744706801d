"""Distances and azimuths between pairs of points."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._engine import Engine, or_default
from ._errors import CoordinateError
from ._layers import Array, as_floats
from ._options import Ellipsoid, as_texts


def _for_pairs(
    query: Callable[..., Array],
    angles: list[ArrayLike],
    radius: float | None,
    ellipsoid: Ellipsoid | None,
    radians: bool,
    engine: Engine | None,
) -> Any:
    surface = (None if radius is None else float(radius), "".join(as_texts("ellipsoid", ellipsoid) or []))
    arrays = [as_floats(angle) for angle in angles]
    shape = np.broadcast(*arrays).shape
    ends = np.empty((2, *shape, 2))
    ends[0, ..., 0], ends[0, ..., 1], ends[1, ..., 0], ends[1, ..., 1] = arrays
    try:
        return query(or_default(engine), *ends.reshape(2, -1, 2), *surface, bool(radians)).reshape(shape)[()]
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
    radius: float | None = None,
    ellipsoid: Ellipsoid | None = None,
    engine: Engine | None = None,
) -> Any:
    """Metres along the great circle, within 1 ulp. The arguments broadcast, and scalars give a scalar.

    radius: the sphere's, by default `EARTH_RADIUS`.
    ellipsoid: measure the geodesic on it instead, within 30 nm.
    """
    return _for_pairs(_core.distance, [lon1, lat1, lon2, lat2], radius, ellipsoid, radians, engine)


def azimuth(
    lon1: ArrayLike,
    lat1: ArrayLike,
    lon2: ArrayLike,
    lat2: ArrayLike,
    *,
    radians: bool = False,
    ellipsoid: Ellipsoid | None = None,
    engine: Engine | None = None,
) -> Any:
    """The angle clockwise from north on leaving the first point; NaN if the two coincide. It broadcasts."""
    return _for_pairs(_core.azimuth, [lon1, lat1, lon2, lat2], None, ellipsoid, radians, engine)
