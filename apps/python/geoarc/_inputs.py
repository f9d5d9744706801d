"""Inputs of any form as layers, and new geometry in an input's form."""

import os
import sys
from typing import Any, TypeAlias

import numpy as np

from ._errors import UsageError
from ._layers import INNER_RING, LINE, POINT, Array, Layer, Lines, Points, Polygons
from ._meshes import Mesh
from ._tables import Arrow, Frame

# It cannot be narrower, since the libraries whose objects it stands for are optional.
Geometries: TypeAlias = Any


def is_instance(data: object, module: str, *names: str) -> bool:
    """Imports nothing: whoever holds an instance has imported its module."""
    return sys.modules.get(module) is not None and isinstance(
        data, tuple(getattr(sys.modules[module], n) for n in names)
    )


def as_layer(data: Geometries) -> Layer:
    if isinstance(data, Layer):
        return data if data.stands_for is None else data.stands_for
    if isinstance(data, str | os.PathLike) or is_instance(data, "xarray", "Dataset", "DataArray"):
        return Mesh(data)
    if is_instance(data, "pandas", "DataFrame"):
        layer = (
            as_layer(data.geometry) if getattr(data, "active_geometry_name", None) is not None else Layer()
        )
        layer.table, layer.index = Frame(data), data.index
        return layer
    index = data.index if is_instance(data, "pandas", "Series") else None
    if index is None and hasattr(data, "__arrow_c_stream__"):
        layer = Layer()
        layer.table = Arrow(data, layer)
        return layer
    array = np.asarray(data)
    if array.dtype.kind in "fiu":
        return Points(data if array.shape != (2,) else np.reshape(data, (1, 2)))
    if array.dtype != object or array.ndim > 1 or isinstance(data, dict):
        raise UsageError(f"a {type(data).__name__} is no table, and no array of geometries or coordinates")

    from . import _shapes

    if not hasattr(data, "crs"):  # GeoPandas checks its own.
        array = _shapes.checked(
            np.atleast_1d(array) if index is None else data.to_numpy(na_value=None), index
        )
    layer = _shapes.to_layer(array)
    layer.crs, layer.index = getattr(data, "crs", None), index
    return layer


def of_arrays(shapes: tuple[Array, Array, Array, Array], crs: str | None) -> Layer:
    """From the engine's coordinates, offsets and roles, and its text for a CRS."""
    coordinates, parts, features, roles = shapes
    kind = Points if (roles == POINT).all() else Polygons if (roles > LINE).all() else Lines
    layer: Layer = object.__new__(kind)
    layer.coordinates, layer.part_offsets, layer.feature_offsets, layer.roles = (
        coordinates,
        parts,
        features,
        roles,
    )
    layer.crs, layer.radians = crs or None, crs is None
    if isinstance(layer, Polygons):
        layer.polygon_offsets = np.append(np.flatnonzero(roles != INNER_RING), len(roles))
    return layer


def in_form_of(data: Geometries, layer: Layer, shapes: Array, crs: str | None) -> Geometries:
    """A frame keeps its index and its other columns."""
    if layer.index is None:
        return shapes if np.ndim(data) or isinstance(data, Layer) else shapes[0]

    import geopandas

    from ._frames import crs_of
    from ._geoframe import GeoFrame

    geometry = geopandas.array.GeometryArray(shapes, crs_of(crs))
    if layer.table is None and isinstance(data, Layer):
        return GeoFrame(index=layer.index, geometry=geometry)
    if layer.table is None:
        return geopandas.GeoSeries(geometry, layer.index, name=getattr(data, "name", None))
    frame = layer.table.frame.copy()
    frame[frame.active_geometry_name] = geometry
    frame.__class__ = GeoFrame
    return frame
