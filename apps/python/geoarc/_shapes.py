"""Shapely's geometries to and from coordinates and offsets. Import it only where shapely is in use."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import shapely

from ._errors import InputError
from ._layers import LINE, NO_OFFSETS, POINT, POLYGON, Array, Layer, label_at, offsets_of

_DIMENSION_OF_TYPE = np.array([POINT, LINE, LINE, POLYGON], np.int8)  # The second line is a LinearRing.
_FIRST_NESTED_TYPE = int(shapely.GeometryType.MULTIPOINT)
MULTI_TYPES = [kind for kind in shapely.GeometryType if kind.name.startswith("MULTI")]


def _split(
    shapes: Array, which: Array, members_of: Callable[..., tuple[Array, Array]]
) -> tuple[Array, Array]:
    """Puts its members in the place of each chosen shape. Also returns where each result came from."""
    with _collector_paused():
        members, owners = members_of(shapes[which], return_index=True)
    sources = np.concatenate([np.flatnonzero(~which), np.flatnonzero(which)[owners]])
    order = np.argsort(sources, kind="stable")
    return np.concatenate([shapes[~which], members])[order], sources[order]


def checked(geometries: Array, index: Any) -> Array:
    if not (valid := shapely.is_valid_input(geometries)).all():
        row = int(np.argmin(valid))
        raise InputError(f"row {label_at(index, row)!r}: a {type(geometries[row]).__name__} is no geometry")
    return geometries


def to_layer(geometries: Array) -> Layer:
    """A missing or empty geometry is a feature with no parts."""
    types = shapely.get_type_id(geometries)
    if len(types) and not types.any():  # Points' bounds come three times as fast as their coordinates.
        coordinates = shapely.bounds(geometries)[:, :2].copy()
        if np.isfinite(coordinates).all():
            return Layer(coordinates, np.arange(len(types) + 1), dimensions=POINT, geometries=geometries)
    coordinates, sizes = shapely.get_coordinates(geometries), shapely.get_num_coordinates(geometries)
    if (types == int(shapely.GeometryType.LINESTRING)).all() and sizes.all():
        return Layer(coordinates, offsets_of(sizes), geometries=geometries)

    # Shapely copies each member that it hands out, so only shapes that have several are taken apart.
    parts, features = geometries, np.arange(len(geometries))
    while (nested := types >= _FIRST_NESTED_TYPE).any():
        parts, sources = _split(parts, nested, shapely.get_parts)
        features, types = features[sources], shapely.get_type_id(parts)
    dimensions = _DIMENSION_OF_TYPE[types]
    polygons = np.arange(len(parts))
    if (dimensions == POLYGON).any() and (holed := shapely.get_num_interior_rings(parts) > 0).any():
        parts, polygons = _split(parts, holed, shapely.get_rings)
    if parts is not geometries:
        sizes = shapely.get_num_coordinates(parts)
    polygons = polygons[sizes > 0]
    part_counts = np.bincount(features[polygons], minlength=len(geometries))
    dimensions = dimensions[polygons]
    return Layer(
        coordinates,
        offsets_of(sizes[sizes > 0]),
        NO_OFFSETS if (part_counts == 1).all() else offsets_of(part_counts),
        np.flatnonzero(np.diff(polygons, prepend=-1, append=-2)) if len(polygons) else NO_OFFSETS,
        dimensions=int(dimensions[0]) if len(polygons) and np.ptp(dimensions) == 0 else dimensions,
        geometries=geometries,
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """New geometries hold no cycles, yet the collections that they set off take most of their time."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def points(lon: Array, lat: Array) -> Array:
    """None where there is no position."""
    present = np.flatnonzero(~np.isnan(lon))
    shapes = np.empty(len(lon), object)
    if len(present):
        shapely.points(lon[present], lat[present], indices=present, out=shapes)
    return shapes


def are_flat_points(shapes: Array) -> bool:
    is_point = shapely.get_type_id(shapes) == int(shapely.GeometryType.POINT)
    return bool(is_point.all() and (shapely.get_coordinate_dimension(shapes) == 2).all())


def heights(geometries: Array, has_z: Array) -> Array:
    """Each vertex's Z. Flat geometries have 0, since shapely takes a ring with NaN for unclosed."""
    z = shapely.get_coordinates(geometries, include_z=True)[:, 2]
    return np.where(np.repeat(has_z, shapely.get_num_coordinates(geometries)), z, 0)


@_collector_paused()
def with_coordinates(geometries: Array, coordinates: Array) -> Array:
    """Copies that keep their Z."""
    shapes: Array = shapely.force_2d(geometries)  # Setting the coordinates of one with M would lose its Z.
    if (has_z := shapely.has_z(geometries)).any():
        shapes[has_z] = shapely.force_3d(shapes[has_z])
        coordinates = np.column_stack([coordinates, heights(geometries, has_z)])
    shapely.set_coordinates(shapes, coordinates)
    return shapes


def _owners(offsets: Array) -> Array:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def _paths(make: Callable[..., Array], coordinates: Array, offsets: Array) -> Array:
    owners, lone = _owners(offsets), np.diff(offsets) == 1
    if lone.any():  # GEOS has no line of one vertex.
        repeats = 1 + lone[owners]
        coordinates, owners = np.repeat(coordinates, repeats, axis=0), np.repeat(owners, repeats)
    return make(coordinates, indices=owners)


@_collector_paused()
def from_arrays(arrays: dict[str, Array], dimension: int, multiple: Array | bool = False) -> Array:
    """One geometry for each feature: None if it has no parts, and a plain one if it can be and may be."""
    coordinates, features = arrays["coordinates"], arrays["feature_offsets"]
    shapes = np.full(len(features) - 1, None)
    if not len(coordinates):
        return shapes
    if dimension == POINT:
        members, collect = shapely.points(coordinates), shapely.multipoints
    elif dimension == LINE:
        members = _paths(shapely.linestrings, coordinates, arrays["part_offsets"])
        collect = shapely.multilinestrings
    else:
        assert dimension == POLYGON
        rings = _paths(shapely.linearrings, coordinates, arrays["part_offsets"])
        members = shapely.polygons(rings, indices=_owners(arrays["polygon_offsets"]))
        collect, features = shapely.multipolygons, np.searchsorted(arrays["polygon_offsets"], features)
    single = (np.diff(features) == 1) & np.logical_not(multiple)
    shapes[single] = members[features[:-1][single]]
    owners = _owners(features)
    if (grouped := ~single[owners]).any():
        collect(members[grouped], indices=owners[grouped], out=shapes)
    return shapes
