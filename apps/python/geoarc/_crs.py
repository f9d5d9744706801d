"""Brings layers to longitude and latitude on one datum, by the command line's rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from pyproj import CRS, Transformer
from pyproj.crs import GeographicCRS
from pyproj.crs.datum import CustomDatum
from pyproj.exceptions import CRSError

from ._core import EARTH_RADIUS
from ._errors import InputError, UsageError
from ._layers import Array, Move, Placement

# Figures of one body differ by less than this fraction, and those of two bodies by more.
_SAME_BODY = 0.01
_WGS84 = CRS("EPSG:4326")


def _parse(given: str | None) -> CRS | None:
    crs = None if given is None else CRS(given)
    if crs is None or crs.name.lower().startswith("undefined"):
        return None
    if not (crs.is_geographic or crs.is_projected):
        raise InputError(f"{crs.name} is no geographic or projected CRS")
    return crs.to_2d() if len(crs.axis_info) > 2 else crs


def _radius(crs: Any) -> float:
    mean: float = (2 * crs.ellipsoid.semi_major_metre + crs.ellipsoid.semi_minor_metre) / 3
    return EARTH_RADIUS if math.isclose(mean, EARTH_RADIUS, rel_tol=_SAME_BODY) else mean


def _datum(crs: Any) -> CRS:
    """Its own geographic CRS if that is in plain degrees; else WGS 84, or off Earth its bare figure."""
    base = crs.geodetic_crs
    if (
        not base.is_derived
        and base.prime_meridian.longitude == 0
        and {axis.direction for axis in base.axis_info} == {"east", "north"}
        and math.isclose(base.axis_info[0].unit_conversion_factor, math.radians(1), rel_tol=1e-8)
    ):
        return CRS(base)
    if _radius(crs) == EARTH_RADIUS:
        return _WGS84
    return GeographicCRS(crs.name, datum=CustomDatum(crs.datum.name, ellipsoid=crs.ellipsoid))


@dataclass(frozen=True)
class _Move:
    ends: tuple[str, str]  # What tells one move from another.
    transformer: Transformer = field(compare=False)
    swap: bool = field(compare=False)

    def __call__(self, coordinates: Array) -> Array:
        """A point that cannot be moved becomes infinite."""
        x, y = coordinates.T[::-1] if self.swap else coordinates.T
        return np.column_stack(self.transformer.transform(x, y))


def _move(source: CRS | None, datum: CRS) -> Move:
    if source is None or source.equals(datum, ignore_axis_order=True):
        return None
    transformer = Transformer.from_crs(source, datum, always_xy=True)
    axes = (transformer.source_crs or source).axis_info
    # always_xy passes over longitudes to the west.
    return _Move((source.srs, datum.srs), transformer, source.is_geographic and axes[0].direction == "north")


# Asking PROJ takes far longer than a small job.
@lru_cache
def _placement(*texts: str | None) -> Placement:
    sources = [_parse(text) for text in texts]
    known = [crs for crs in sources if crs is not None]
    if not known:
        return Placement()
    datum, radius = _datum(known[0]), _radius(known[0])
    if not math.isclose(_radius(known[-1]), radius, rel_tol=_SAME_BODY):
        raise InputError(f"{known[0].name} and {known[-1].name} are on different bodies")
    shared = all(crs is not None and _datum(crs).equals(datum, ignore_axis_order=True) for crs in sources)
    if radius == EARTH_RADIUS and not shared:
        datum = _WGS84
    moves = [_move(crs, datum) for crs in sources]
    return Placement(datum, radius, moves, [crs is not None for crs in sources])


def to_one_datum(given: Sequence[Any]) -> Placement:
    try:
        return _placement(*(None if crs is None else CRS.from_user_input(crs).srs for crs in given))
    except CRSError as error:
        raise UsageError(str(error)) from None
