"""Inputs as coordinates and offsets."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._engine import Engine
from ._errors import UsageError

Array: TypeAlias = NDArray[Any]

Move: TypeAlias = Callable[[Array], Array] | None  # To longitude and latitude. None: they are there.
_Layer = TypeVar("_Layer", bound="Layer")

NO_OFFSETS = np.empty(0, np.int64)
POINT, LINE, POLYGON = range(3)


class Placement(NamedTuple):
    """How one or two inputs come to one datum."""

    crs: Any = None
    radius: float = _core.EARTH_RADIUS
    moves: Sequence[Move] = (None, None)
    have_crs: Sequence[bool] = (False, False)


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


@dataclass(eq=False, repr=False)
class Layer:
    """Offsets are as in the C++ Lines and Polygons, where those that are empty mean one to one."""

    coordinates: Array
    part_offsets: Array
    feature_offsets: Array = field(default_factory=NO_OFFSETS.view)
    polygon_offsets: Array = field(default_factory=NO_OFFSETS.view)
    crs: Any = None
    dimensions: Array | int = LINE  # Of all parts, or of each if they differ.
    geometries: Array | None = None  # From shapely.
    index: Any = None  # From pandas.
    track_ids: Any = None
    times: Array | None = None  # Seconds since 1970, for each vertex.
    values: dict[str, Array] = field(default_factory=dict)
    radians: bool | None = None  # None: as each call says.
    is_moved: bool = False  # The coordinates are no longer those of the geometries.
    indexed: _core.Layer | None = None
    engine: Engine | None = None  # The one that indexed it.

    def __len__(self) -> int:
        return len(self.feature_offsets if len(self.feature_offsets) else self.part_offsets) - 1

    def __repr__(self) -> str:
        return f"<geoarc.{type(self).__name__}: {len(self)} features, {len(self.coordinates)} vertices>"

    @property
    def core(self) -> _core.Layer:
        offsets = self.part_offsets, self.feature_offsets, self.polygon_offsets
        return self.indexed or _core.Layer(self.coordinates, *offsets, bool(self.radians))

    def moved_to(self: _Layer, coordinates: Array) -> _Layer:
        moved = copy(self)
        moved.coordinates, moved.is_moved, moved.indexed = coordinates, True, None
        return moved

    def placed(self, move: Move, radians: bool) -> "Layer":
        """As the engine takes it: in longitude and latitude, and with its unit settled."""
        if move is not None:
            return self.moved_to(move(self.coordinates))
        if radians == bool(self.radians):
            return self
        placed = copy(self)
        placed.radians = radians
        return placed

    def coordinates_at(self, vertices: Array, radians: bool) -> Array:
        """A copy, for geometry beside a result. A change of unit rounds."""
        taken: Array = self.coordinates.take(vertices, 0)
        return taken if radians == bool(self.radians) else (np.radians if radians else np.degrees)(taken)

    @property
    def is_points(self) -> bool:
        return isinstance(self.dimensions, int) and self.dimensions == POINT

    @property
    def labels(self) -> Any:
        return self.index if self.track_ids is None else self.track_ids

    def label(self, feature: int) -> Hashable:
        return label_at(self.labels, feature)

    def features_of(self, parts: Array) -> Array:
        if not len(self.feature_offsets):
            return parts
        return np.searchsorted(self.feature_offsets, parts, side="right") - 1


class Points(Layer):
    """Points, from coordinates of shape (n, 2). A bare array means the same.

    `crs` is anything that pyproj takes. Without one, the coordinates are longitude and latitude.
    """

    def __init__(self, coordinates: ArrayLike, *, crs: Any = None) -> None:
        points = _as_coordinates(coordinates)
        super().__init__(points, np.arange(len(points) + 1), crs=crs, dimensions=POINT)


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
        vertices = _as_coordinates(coordinates)
        parts = _as_offsets([0, len(vertices)] if part_offsets is None else part_offsets)
        super().__init__(vertices, parts, _as_offsets(feature_offsets), crs=crs)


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
        self.dimensions = POLYGON
        if feature_offsets is None:
            return
        polygons = np.arange(len(self.part_offsets)) if polygon_offsets is None else self.feature_offsets
        features = _as_offsets(feature_offsets)
        if features.min() < 0 or features.max() >= len(polygons):
            raise UsageError(f"feature_offsets must run from 0 to {len(polygons) - 1}")
        self.polygon_offsets, self.feature_offsets = polygons, polygons[features]
