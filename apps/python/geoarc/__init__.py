"""Exact great-circle geometry on the CPU or GPU.

Longitude comes first, angles are degrees, and lengths are metres on a sphere.

The verbs take GeoDataFrames, GeoSeries, shapely geometries, the result of `tracks`, an `Index`, or NumPy
arrays as `Points`, `Lines` and `Polygons`. If any input came from pandas, the result is a frame with the
inputs' index labels in `a_fid` and `b_fid`. Otherwise it is `Columns` of NumPy arrays, with positions there.

Each verb also takes:
snap: first move vertices within this many metres of each other onto one of them, over both inputs together.
radians: angles in options and results are radians, as are the coordinates of inputs that have no CRS.
radius: replaces the mean radius of the CRS's body.
engine: the `Engine` to run on.
"""

from ._core import EARTH_RADIUS, built_with_cuda, find_gpu
from ._core import VERSION as __version__
from ._engine import Engine
from ._errors import CoordinateError, DeviceError, Error, InputError, UsageError
from ._index import Index
from ._intersect import intersect
from ._layers import Lines, Points, Polygons
from ._maps import bin, densify
from ._measure import azimuth, distance, length
from ._nearest import nearest, on_arc
from ._rows import Columns
from ._snap import snap
from ._tracks import tracks
from ._zones import clip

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
    "Points",
    "Polygons",
    "UsageError",
    "__version__",
    "azimuth",
    "bin",
    "built_with_cuda",
    "clip",
    "densify",
    "distance",
    "find_gpu",
    "intersect",
    "length",
    "nearest",
    "on_arc",
    "snap",
    "tracks",
]
