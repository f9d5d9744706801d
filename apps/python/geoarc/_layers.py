"""Inputs as coordinates and offsets, or as a table's columns."""

from collections.abc import Callable, Hashable, Mapping
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._engine import Engine
from ._errors import UsageError
from ._options import crs_text

Array: TypeAlias = NDArray[Any]

# A column from the engine: its kind, its values, and something more. That is None for "real", "text" and
# "time" in microseconds; a mask of nulls, if any, for "integer" and "boolean"; and the words for a "choice".
Column: TypeAlias = tuple[str, Any, Any]

NO_OFFSETS = np.empty(0, np.int64)
POINT, LINE, OUTER_RING, INNER_RING = range(4)  # The roles of parts, as the engine numbers them.


def as_floats(values: ArrayLike) -> Array:
    """Masked values become NaN."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return np.asarray(values, np.float64)


def offsets_of(sizes: Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    offsets[1:] = sizes
    return offsets.cumsum(out=offsets)


def label_at(index: Any, position: int) -> Hashable:
    label: Hashable = position if index is None else index[position : position + 1].tolist()[0]
    return label


def _as_coordinates(values: ArrayLike) -> Array:
    coordinates = as_floats(values)
    if coordinates.size and (coordinates.ndim != 2 or coordinates.shape[1] != 2):
        raise UsageError(f"coordinates must have the shape (n, 2), not {coordinates.shape}")
    return np.require(coordinates.reshape(-1, 2), requirements=["C", "A"])


def _as_offsets(values: ArrayLike | None) -> Array:
    if values is None:
        return NO_OFFSETS
    offsets = np.asarray(values)
    if offsets.ndim != 1 or offsets.dtype.kind not in "iu" or not offsets.size:
        raise UsageError("offsets must be a one-dimensional array of integers that starts with 0")
    return np.require(offsets, np.int64, ["C", "A"])


class Layer:
    """Any input, as far as Python converts it. The engine does the rest."""

    # Offsets are as in the C++ Lines, where those that are empty mean one to one.
    coordinates: Array | None = None  # None: a table's columns hold the geometry.
    part_offsets = feature_offsets = NO_OFFSETS
    roles: Array | int = LINE  # Of all parts, or of each.
    crs: Any = None
    radians: bool | None = None  # None: as each call says.
    table: Any = None  # Has attach(source), which gives a source its columns.
    geometries: Array | None = None  # From shapely.
    heights: Callable[[], Array | None] | None = None
    index: Any = None  # From pandas.
    track_labels: Any = None  # What the numbers of its tracks stand for.

    # Of one that is kept.
    options: Mapping[str, Any] = MappingProxyType({})
    engine: Engine | None = None
    kept: _core.Source | None = None
    stands_for: "Layer | None" = None  # What calls read in its place.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"kept": None}

    def __copy__(self) -> "Layer":
        layer = object.__new__(type(self))
        vars(layer).update(vars(self))
        return layer

    def __len__(self) -> int:
        return len(self.feature_offsets if len(self.feature_offsets) else self.part_offsets) - 1

    def __repr__(self) -> str:
        vertices = 0 if self.coordinates is None else len(self.coordinates)
        return f"<geoarc.{type(self).__name__}: {len(self)} features, {vertices} vertices>"

    def source(self, is_kept: bool = False) -> _core.Source:
        if self.kept is not None:
            return self.kept
        source = _core.Source(crs_text(self.crs), self.radians, is_kept)
        if self.coordinates is not None:
            source.set_geometry(
                self.coordinates,
                self.part_offsets,
                self.feature_offsets,
                np.array([self.roles], np.uint8) if isinstance(self.roles, int) else self.roles,
                self.heights,
            )
        if self.table is not None:
            self.table.attach(source)
        return source


class Points(Layer):
    """Points, from coordinates of shape (n, 2). A bare array means the same.

    `crs` is anything that pyproj takes. Without one, the coordinates are longitude and latitude.
    """

    def __init__(self, coordinates: ArrayLike, *, crs: Any = None) -> None:
        self.coordinates = points = _as_coordinates(coordinates)
        self.part_offsets, self.roles, self.crs = np.arange(len(points) + 1), POINT, crs


class Lines(Layer):
    """Lines laid out as in GeoArrow. Contiguous float64 coordinates and int64 offsets are not copied.

    part_offsets: where each part starts in `coordinates`, and where the last ends. Default: one line.
    feature_offsets: likewise into the parts. Default: each part is a feature.
    crs: anything that pyproj takes. Default: longitude and latitude.
    """

    def __init__(
        self,
        coordinates: ArrayLike,
        part_offsets: ArrayLike | None = None,
        feature_offsets: ArrayLike | None = None,
        *,
        crs: Any = None,
    ) -> None:
        self.coordinates = vertices = _as_coordinates(coordinates)
        self.part_offsets = _as_offsets([0, len(vertices)] if part_offsets is None else part_offsets)
        self.feature_offsets, self.crs = _as_offsets(feature_offsets), crs


class Polygons(Lines):
    """Polygons laid out as in GeoArrow. Each ring repeats its first vertex at its end.

    ring_offsets: into `coordinates`. Default: one ring.
    polygon_offsets: into the rings. Default: each ring is a polygon.
    feature_offsets: into the polygons. Default: each polygon is a feature.
    """

    def __init__(
        self,
        coordinates: ArrayLike,
        ring_offsets: ArrayLike | None = None,
        polygon_offsets: ArrayLike | None = None,
        feature_offsets: ArrayLike | None = None,
        *,
        crs: Any = None,
    ) -> None:
        super().__init__(coordinates, ring_offsets, polygon_offsets, crs=crs)
        rings = len(self.part_offsets) - 1
        self.polygon_offsets = polygons = (
            np.arange(rings + 1) if polygon_offsets is None else self.feature_offsets
        )
        self.roles = np.where(np.isin(np.arange(rings), polygons), OUTER_RING, INNER_RING).astype(np.uint8)
        if feature_offsets is None:
            return
        features = _as_offsets(feature_offsets)
        if features.min() < 0 or features.max() >= len(polygons):
            raise UsageError(f"feature_offsets must run from 0 to {len(polygons) - 1}")
        self.feature_offsets = polygons[features]
