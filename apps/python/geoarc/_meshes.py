"""Meshes, as the named variables that the engine finds their cells in."""

import mmap
import os
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._errors import InputError
from ._layers import Array, Layer

# netCDF4 releases the GIL, but is not safe for threads. A file may be collected, and closed, under this lock.
_NETCDF_LOCK = threading.RLock()


def _describe(
    name: str, dimensions: Sequence[Any], values: Any, attributes: Mapping[Any, Any]
) -> _core.Variable:
    texts = {str(key): value for key, value in attributes.items() if isinstance(value, str)}
    arrays = {
        str(key): np.ravel(value)
        for key, value in attributes.items()
        if isinstance(value, int | float | np.number | np.ndarray)
    }
    numbers = {
        key: [float(item) for item in array] for key, array in arrays.items() if array.dtype.kind in "fiu"
    }
    return _core.Variable(
        name,
        [str(word) for word in dimensions],
        values.shape,
        np.dtype(values.dtype).kind != "f",
        texts,
        numbers,
    )


def _is_wanted(values: Any) -> bool:
    """Arrays of numbers, and scalars that may only carry attributes."""
    return not values.shape or (isinstance(values.dtype, np.dtype) and values.dtype.kind in "fiub")


def _first(values: Any, counts: Sequence[int]) -> Array:
    return np.asarray(values[tuple(map(slice, counts))], np.float64).ravel()


def _attach_dataset(data: Any, source: _core.Source) -> None:
    if not hasattr(data, "data_vars"):
        data = data.to_dataset(name="values" if data.name is None or data.name in data.coords else data.name)
    arrays = {str(name): array for name, array in data.variables.items() if _is_wanted(array)}
    # xarray moves the attributes that it has followed to `encoding`. Only the references still hold.
    variables = [
        _describe(
            name,
            array.dims,
            array,
            {key: array.encoding.get(key) for key in ("bounds", "coordinates")} | array.attrs,
        )
        for name, array in arrays.items()
    ]
    source.set_mesh(variables, lambda name, counts: _first(arrays[name], counts))


def _attach_file(path: str, source: _core.Source) -> None:
    """netCDF4 gets the bytes and no name, so it reaches no server, and fails if the file is cut short."""
    import netCDF4

    try:
        with open(path, "rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read as a local file: {error}") from None
    try:
        dataset = netCDF4.Dataset(f"mesh-{id(content)}", memory=content)
    except OSError:
        raise InputError(
            f"{path}: is cut short, or no netCDF file. Read other formats with GeoPandas."
        ) from None
    dataset.set_auto_maskandscale(False)

    def read(name: str, counts: list[int]) -> Array:
        try:
            with _NETCDF_LOCK:
                return _first(dataset.variables[name], counts)
        except (OSError, RuntimeError):
            raise InputError(
                f"{path}: is cut short or damaged in the variable {name!r}. Copy or make it again."
            ) from None

    def close() -> None:
        with _NETCDF_LOCK:
            dataset.close()

    weakref.finalize(read, close)
    arrays = dataset.variables.items()
    source.set_mesh(
        [
            _describe(name, array.dimensions, array, vars(array))
            for name, array in arrays
            if _is_wanted(array)
        ],
        read,
    )


class Mesh(Layer):
    """The path of a netCDF file, an xarray dataset or array, or a grid such as "grid:0.25"."""

    def __init__(self, data: Any) -> None:
        self.mesh = data

    def source(self, is_kept: bool = False) -> _core.Source:
        source = super().source(is_kept)
        if self.kept is not None:
            return source
        if isinstance(self.mesh, str) and self.mesh.startswith("grid:"):
            source.set_grid(self.mesh)
        elif isinstance(self.mesh, str | os.PathLike):
            with _NETCDF_LOCK:
                _attach_file(os.fspath(self.mesh), source)
        else:
            _attach_dataset(self.mesh, source)
        return source
