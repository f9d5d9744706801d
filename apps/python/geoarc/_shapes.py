"""Shapely's geometries to and from the engine's. Import it only where shapely is in use."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import shapely

from . import _core
from ._errors import InputError
from ._layers import INNER_RING, LINE, NO_OFFSETS, OUTER_RING, POINT, Array, Layer, label_at, offsets_of

_ROLE_OF_TYPE = np.array([POINT, LINE, LINE, OUTER_RING], np.uint8)  # The second line is a LinearRing.
_FIRST_NESTED_TYPE = int(shapely.GeometryType.MULTIPOINT)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """New geometries hold no cycles, yet the collections that they set off take most of their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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


def _heights(geometries: Array) -> Array | None:
    return (
        shapely.get_coordinates(geometries, include_z=True)[:, 2].copy()
        if shapely.has_z(geometries).any()
        else None
    )


def to_layer(geometries: Array) -> Layer:
    """A missing or empty geometry is a feature with no parts."""
    layer = Layer()
    layer.geometries, layer.heights = geometries, partial(_heights, geometries)
    types = shapely.get_type_id(geometries)
    if len(types) and not types.any():  # Points' bounds come three times as fast as their coordinates.
        points = shapely.bounds(geometries)[:, :2].copy()
        if np.isfinite(points).all():
            layer.coordinates, layer.part_offsets, layer.roles = points, np.arange(len(types) + 1), POINT
            return layer
    layer.coordinates, sizes = shapely.get_coordinates(geometries), shapely.get_num_coordinates(geometries)
    if (types == int(shapely.GeometryType.LINESTRING)).all() and sizes.all():
        layer.part_offsets = offsets_of(sizes)
        return layer

    # Shapely copies each member that it hands out, so only shapes that have several are taken apart.
    parts, features = geometries, np.arange(len(geometries))
    while (nested := types >= _FIRST_NESTED_TYPE).any():
        parts, sources = _split(parts, nested, shapely.get_parts)
        features, types = features[sources], shapely.get_type_id(parts)
    roles = _ROLE_OF_TYPE[types]
    if (roles == OUTER_RING).any() and (holed := shapely.get_num_interior_rings(parts) > 0).any():
        parts, polygons = _split(parts, holed, shapely.get_rings)
        features, roles = (
            features[polygons],
            np.where(np.diff(polygons, prepend=-1) == 0, INNER_RING, roles[polygons]),
        )
    if parts is not geometries:
        sizes = shapely.get_num_coordinates(parts)
    part_counts = np.bincount(features[sizes > 0], minlength=len(geometries))
    layer.part_offsets, layer.roles = offsets_of(sizes[sizes > 0]), roles[sizes > 0].astype(np.uint8)
    layer.feature_offsets = NO_OFFSETS if (part_counts == 1).all() else offsets_of(part_counts)
    return layer


def _from_arrays(coordinates: Array, parts: Array, features: Array, roles: Array) -> Array:
    """Lines or polygons. A feature with one is no multiple geometry."""
    shapes = np.empty(len(features) - 1, object)
    if not len(roles):
        return shapes
    if roles[0] == LINE:
        members, collect = (
            shapely.from_ragged_array(shapely.GeometryType.LINESTRING, coordinates, (parts,)),
            shapely.multilinestrings,
        )
    else:
        polygons = np.append(np.flatnonzero(roles == OUTER_RING), len(roles))
        members = shapely.from_ragged_array(shapely.GeometryType.POLYGON, coordinates, (parts, polygons))
        collect, features = shapely.multipolygons, np.searchsorted(polygons, features)
    sizes = np.diff(features)
    shapes[sizes == 1] = members[features[:-1][sizes == 1]]
    if (grouped := np.repeat(sizes > 1, sizes)).any():
        collect(members[grouped], indices=np.repeat(np.arange(len(sizes)), sizes)[grouped], out=shapes)
    return shapes


@_collector_paused()
def of_result(result: _core.Result, first: Layer, features: Callable[[], Array | None]) -> Array:
    """Each row's geometry, or None. `features` gives each row's in the first input, if it has one."""
    if result.has_arrays:
        return _from_arrays(*result.shapes())
    points = result.points()
    if points is None:
        return np.asarray(shapely.from_wkb(np.array(result.wkb(), object)))
    if (
        len(points)
        and first.geometries is not None
        and first.roles is POINT
        and (rows := features()) is not None
    ):
        # The input's own will do if they are the same, and new ones would take longer than the search.
        given: Any = first.coordinates
        if (given[rows[0]] == points[0]).all() and (given.take(rows, 0) == points).all():
            own: Array = first.geometries[rows]
            if (shapely.get_coordinate_dimension(own) == 2).all():
                return own
    present = np.flatnonzero(~np.isnan(points[:, 0]))
    shapes = np.empty(len(points), object)
    if len(present):
        shapely.points(
            points if len(present) == len(points) else points[present], indices=present, out=shapes
        )
    return shapes


@_collector_paused()
def replaced(geometries: Array, rows: Array, made: Array) -> Array:
    """A copy with new shapes in these rows. A multiple geometry stays one, and a flat one flat."""
    given, shapes = geometries[rows], geometries.copy()
    types = shapely.get_type_id(given)
    for kind, join in enumerate((shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)):
        if (lone := np.flatnonzero(types == _FIRST_NESTED_TYPE + kind)).size:
            lone = lone[shapely.get_type_id(made[lone]) == (0, 1, 3)[kind]]
            made[lone] = join(made[lone, np.newaxis])
    if (raised := shapely.has_z(given)).any():
        made[~raised] = shapely.force_2d(made[~raised])
    shapes[rows] = made
    return shapes


@_collector_paused()
def with_vertices_of(geometries: Array, result: _core.Result) -> Array:
    """Copies with the coordinates of the result's input, which keep their Z."""
    (rows, stored), (coordinates, parts, _, _) = result.input_rows(), result.input_shapes()
    if len(stored):  # A vertex that was added has the number of the one before.
        is_own = np.diff(stored, prepend=0) != 0
        is_own[parts[:-1]] = True
        coordinates = coordinates[is_own]
    everything, geometries = geometries.copy(), geometries[rows]
    shapes: Array = shapely.force_2d(geometries)  # Setting the coordinates of one with M would lose its Z.
    if (z := _heights(geometries)) is not None:
        has_z = shapely.has_z(geometries)
        shapes[has_z] = shapely.force_3d(shapes[has_z])
        coordinates = np.column_stack([coordinates, z])
    everything[rows] = shapely.set_coordinates(shapes, coordinates)
    return everything
