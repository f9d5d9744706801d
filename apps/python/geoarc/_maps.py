"""Grids, and geometry for flat maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._engine import Engine
from ._errors import UsageError, number
from ._inputs import Geometries
from ._job import Job, Rows
from ._layers import LINE, POINT, POLYGON, Array, Layer, Lines, Polygons, as_floats, offsets_of
from ._rows import Table, pick, point_geometry
from ._tracks import numbers


def _point_values(a: Geometries, layer: Layer, value: Any) -> Array:
    if isinstance(value, str) and not hasattr(a, "columns"):
        raise UsageError("only a GeoDataFrame has columns. Give the values as an array")
    values = numbers(a, value) if isinstance(value, str) else as_floats(value)
    if values.shape != (len(layer),):
        raise UsageError(f"there must be one value for each of the {len(layer)} features")
    if layer.index is not None and hasattr(value, "iloc") and not layer.index.equals(value.index):
        raise UsageError("the values' index is not the points'. Reindex them, or give an array")
    return np.repeat(values, np.diff(layer.feature_offsets)) if len(layer.feature_offsets) else values


def bin(
    a: Geometries,
    cell: float,
    *,
    value: str | ArrayLike | None = None,
    bbox: Sequence[float] = (-180, -90, 180, 90),
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Count points, or measure lines, in the cells of a grid that starts at -180, -90.

    One row for each occupied cell: lon and lat of its centre, count or length, and area in square metres.

    cell: the side of a cell. It and `bbox` are in degrees, whatever `radians` says.
    value: for points, a column's name or an array, of which to add sum, mean, min and max. NaN is left out.
    bbox: west, south, east, north. Keep the cells that overlap it.
    """
    job = Job(a, snap=snap, radians=radians, radius=radius, engine=engine)
    as_points = job.a.is_points or value is not None
    job.require(0, [POINT] if as_points else [LINE, POLYGON])
    box = [number("bbox", side) for side in bbox]
    if len(box) != 4:
        raise UsageError("bbox must be west, south, east, north")
    values = None if value is None else _point_values(a, job.a, value)
    with job.naming_rows(as_points):
        found = _core.bin(
            job.engine, job.a.core, not as_points, values, job.sphere, number("cell", cell), box
        )
    lon, lat = found["centre"].T
    table: Table = {"lon": lon, "lat": lat}
    if as_points or not len(job.a.coordinates):  # No geometries could be either kind.
        table["count"] = found["count"].view(np.int64)
    if not as_points:
        table |= pick(found, "length")
    if value is not None:
        table |= pick(found, "sum", "mean", "min", "max")
    return job.rows(table | pick(found, "area") | point_geometry(lon, lat))


def _select(layer: Layer, dimension: int) -> tuple[Layer, Array | slice]:
    """The same features with only the parts of this dimension, and which vertices those have."""
    if isinstance(layer.dimensions, int):
        return layer, slice(None)
    parts, sizes = layer.dimensions == dimension, np.diff(layer.part_offsets)
    vertices = np.repeat(parts, sizes)
    before = offsets_of(parts)
    features = before[layer.feature_offsets] if len(layer.feature_offsets) else before
    polygons = np.unique(before[layer.polygon_offsets])
    offsets = offsets_of(sizes[parts]), features, polygons
    return Layer(layer.coordinates[vertices], *offsets, radians=layer.radians), vertices


def _dense_shapes(job: Job, geometries: Array, edge_error: float) -> Array:
    import shapely

    from . import _shapes

    shapes = geometries.copy()  # Missing and empty ones stay.
    done = np.zeros(len(shapes), bool)
    multiple = np.isin(shapely.get_type_id(geometries), _shapes.MULTI_TYPES)
    has_z = shapely.has_z(geometries)
    for dimension in np.unique(job.a.dimensions).tolist():
        layer, vertices = _select(job.a, dimension)
        dense = _core.densify(job.engine, layer.core, dimension == POLYGON, job.sphere, edge_error)
        if has_z.any():
            z = _shapes.heights(geometries, has_z)[vertices]
            z = _core.interpolate(z, dense["source_vertex"], dense["source_fraction"])
            dense["coordinates"] = np.column_stack([dense["coordinates"], z])
        made = _shapes.from_arrays(dense, dimension, multiple)
        present = ~shapely.is_missing(made)
        if (mixed := done & present).any():
            made[mixed] = shapely.geometrycollections(np.column_stack([shapes[mixed], made[mixed]]))
        shapes[present] = made[present]
        done |= present
    if has_z.any():
        shapes[~has_z] = shapely.force_2d(shapes[~has_z])
    return shapes


def _dense_arrays(job: Job, edge_error: float) -> Rows:
    is_polygons = isinstance(job.a.dimensions, int) and job.a.dimensions == POLYGON
    dense = _core.densify(job.engine, job.a.core, is_polygons, job.sphere, edge_error)
    if job.is_pandas:
        from . import _shapes

        return job.rows({"geometry": _shapes.from_arrays(dense, LINE)}, job.a.labels)
    coordinates, parts, features = dense["coordinates"], dense["part_offsets"], dense["feature_offsets"]
    if is_polygons:
        polygons = dense["polygon_offsets"]
        made: Lines = Polygons(coordinates, parts, polygons, np.searchsorted(polygons, features), crs=job.crs)
    else:
        made = Lines(coordinates, parts, features, crs=job.crs)
    made.radians = job.radians
    return made


def densify(
    a: Geometries,
    *,
    edge_error: float = 1.0,
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Add vertices and cut at 180, so that a flat map draws the arcs to within `edge_error` metres.

    The result has the form of the input, in longitude and latitude. A frame keeps its index and columns,
    geometries keep their Z, and tracks become a GeoDataFrame.
    """
    job = Job(a, snap=snap, radians=radians, radius=radius, engine=engine)
    edge_error = number("edge_error", edge_error)
    with job.naming_rows():
        if job.a.geometries is None:
            job.refuse_points()
            return _dense_arrays(job, edge_error)
        shapes = _dense_shapes(job, job.a.geometries, edge_error)
    return job.in_form_of(a, shapes)
