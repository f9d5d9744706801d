"""Exact great-circle geometry on the CPU or GPU.

Longitude comes first, angles are degrees, and lengths are metres on a sphere.

The verbs take GeoPandas and shapely geometry, pandas frames with coordinate columns, any table that offers
an Arrow stream, the result of `tracks`, an `Index`, or NumPy arrays as `Points`, `Lines` and `Polygons`. If
any input came from pandas, the result is a frame with the inputs' index labels in `a_fid` and `b_fid`.
Otherwise it is `Columns` of NumPy arrays, with positions there. In place of polygons, they take a mesh: the
path of a netCDF file, an xarray dataset, or a grid such as "grid:0.25".

They have the options and defaults of the command, with underscores: see `Options`. Notices come as warnings.
"""

from ._core import EARTH_RADIUS, built_with_cuda, find_gpu
from ._core import VERSION as __version__
from ._engine import Engine
from ._errors import CoordinateError, DeviceError, Error, InputError, Notice, UsageError
from ._kept import Index, snap, tracks
from ._layers import Lines, Points, Polygons
from ._options import Options
from ._pairs import azimuth, distance
from ._rows import Columns
from ._verbs import (
    area,
    bin,
    clip,
    densify,
    intersect,
    length,
    near,
    nearest,
    on_arc,
    overlay,
    split,
    validate,
    weights,
)

__all__ = [
    "EARTH_RADIUS",
    "Columns",
    "CoordinateError",
    "DeviceError",
    "Engine",
    "Error",
    "Index",
    "InputError",
    "Lines",
    "Notice",
    "Options",
    "Points",
    "Polygons",
    "UsageError",
    "__version__",
    "area",
    "azimuth",
    "bin",
    "built_with_cuda",
    "clip",
    "densify",
    "distance",
    "find_gpu",
    "intersect",
    "length",
    "near",
    "nearest",
    "on_arc",
    "overlay",
    "snap",
    "split",
    "tracks",
    "validate",
    "weights",
]
