"""What the engine asks of PROJ, through pyproj. That is slow, so the answers are kept."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError, ProjError

from ._errors import UsageError
from ._layers import Array


@lru_cache
def parsed(text: str) -> CRS:
    try:
        return CRS(text)
    except CRSError as error:
        raise UsageError(str(error)) from None


def _facts(crs: Any) -> tuple[object, ...]:
    """In the order of CrsFacts, in C++."""
    unit, directions = crs.axis_info[0].unit_conversion_factor, {axis.direction for axis in crs.axis_info}
    return (
        *(crs.name, crs.to_wkt(), crs.datum.name),
        *((unit, 0.0) if crs.is_projected else (0.0, unit)),
        directions == {"east", "north"} and not (crs.is_geographic and crs.is_derived),
        "west" in directions,
        math.degrees(crs.prime_meridian.longitude * crs.prime_meridian.unit_conversion_factor),
        *(crs.ellipsoid.semi_major_metre, crs.ellipsoid.inverse_flattening),
    )


@lru_cache
def describe(text: str) -> tuple[tuple[object, ...], ...] | None:
    """Its facts, and those of the geographic CRS on its datum."""
    crs = parsed(text)
    if not (crs.is_geographic or crs.is_projected):
        return None
    crs = crs.to_2d() if len(crs.axis_info) > 2 else crs
    return _facts(crs), _facts(crs.geodetic_crs)


@lru_cache
def are_same(text: str, other: str) -> bool:
    return parsed(text).equals(other, ignore_axis_order=True)


@lru_cache
def transform(
    source: str, target: str, allows_ballpark: bool, is_inverse: bool
) -> Callable[[Array], None] | None:
    """A function that moves points in place. Those that it cannot move become infinite."""
    try:
        transformer = Transformer.from_crs(source, target, always_xy=True, allow_ballpark=allows_ballpark)
    except ProjError:
        return None
    crs = transformer.source_crs or parsed(source)
    # always_xy passes over longitudes to the west.
    step = -1 if crs.is_geographic and crs.axis_info[0].direction == "north" else 1

    def move(points: Array) -> None:
        x, y = points.T[::step]
        points[:, 0], points[:, 1] = transformer.transform(
            x, y, direction="INVERSE" if is_inverse else "FORWARD"
        )

    return move
