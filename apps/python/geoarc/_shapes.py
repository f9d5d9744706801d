"""Shapely's geometries to and from coordinates and offsets. Import it only where shapely is in use."""

from collections.abc import Callable

import numpy as np
import shapely

from ._layers import LINE, NO_OFFSETS, POINT, POLYGON, Array, Layer, offsets_of

_DIMENSION_OF_TYPE = np.array([POINT, LINE, LINE, POLYGON], np.int8)  # The second line is a LinearRing.
MULTI_TYPES = [kind for kind in shapely.GeometryType if kind.name.startswith("MULTI")]


def _split(
    shapes: Array, which: Array, members_of: Callable[..., tuple[Array, Array]]
) -> tuple[Array, Array]:
    """Puts its members in the place of each chosen shape. Also returns where each result came from."""
    members, owners = members_of(shapes[which], return_index=True)
    sources = np.concatenate([np.flatnonzero(~which), np.flatnonzero(which)[owners]])
    order = np.argsort(sources, kind="stable")
    return np.concatenate([shapes[~which], members])[order], sources[order]


def to_layer(geometries: Array) -> Layer:
    """A missing or empty geometry is a feature with no parts."""
    # Shapely copies each member that it hands out, so only shapes that have several are taken apart.
    parts, features = geometries, np.arange(len(geometries))
    while (nested := (types := shapely.get_type_id(parts)) >= shapely.GeometryType.MULTIPOINT).any():
        parts, sources = _split(parts, nested, shapely.get_parts)
        features = features[sources]
    dimensions = _DIMENSION_OF_TYPE[types]
    polygons = np.arange(len(parts))
    if (dimensions == POLYGON).any() and (holed := shapely.get_num_interior_rings(parts) > 0).any():
        parts, polygons = _split(parts, holed, shapely.get_rings)
    sizes = shapely.get_num_coordinates(parts)
    polygons = polygons[sizes > 0]
    part_counts = np.bincount(features[polygons], minlength=len(geometries))
    return Layer(
        shapely.get_coordinates(geometries),
        offsets_of(sizes[sizes > 0]),
        NO_OFFSETS if np.all(part_counts == 1) else offsets_of(part_counts),
        np.flatnonzero(np.diff(polygons, prepend=-1, append=-2)) if len(polygons) else NO_OFFSETS,
        dimensions=dimensions[polygons],
        geometries=geometries,
    )


def points(lon: Array, lat: Array) -> Array:
    shapes: Array = shapely.points(lon, lat)
    shapes[np.isnan(lon)] = None
    return shapes


def _owners(offsets: Array) -> Array:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def _paths(make: Callable[..., Array], coordinates: Array, offsets: Array) -> Array:
    owners = _owners(offsets)
    repeats = np.where(np.diff(offsets)[owners] == 1, 2, 1)  # GEOS has no line of one vertex.
    return make(np.repeat(coordinates, repeats, axis=0), indices=np.repeat(owners, repeats))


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
