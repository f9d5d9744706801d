"""Results: the engine's own columns, those derived from them, and frames."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._layers import Array, Layer


@cache
def _categories(choices: type[Enum]) -> Any:
    import pandas as pd

    return pd.CategoricalDtype(list(choices.__members__))


@dataclass
class Names:
    """A column of an enumeration's codes."""

    codes: Array
    choices: type[Enum]

    def to_numpy(self) -> Array:
        return np.array(list(self.choices.__members__))[self.codes]

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.Categorical.from_codes(self.codes, dtype=_categories(self.choices))


@dataclass
class Numbers:
    """A column of positions, where -1 is nothing. In a frame they stand for labels, if there are any."""

    positions: Callable[[], Array]
    labels: Any = None

    def to_numpy(self) -> Array:
        return self.positions()

    def to_pandas(self) -> Any:
        import pandas as pd

        positions = self.positions()
        missing = positions < 0
        if self.labels is None:
            return pd.arrays.IntegerArray(positions, missing) if missing.any() else positions
        if not missing.any():
            return self.labels.take(positions).to_flat_index()
        labels = self.labels.to_flat_index()
        if labels.dtype.kind in "iu":
            labels = pd.array(labels.to_numpy())  # Floats, which pandas would make of them, lose digits.
            return labels.take(positions, allow_fill=True)
        return pd.api.extensions.take(labels.array, positions, allow_fill=True)


@dataclass
class Derived:
    """A column that is computed if it is read."""

    compute: Callable[[], Array]

    def to_numpy(self) -> Array:
        return self.compute()

    def to_pandas(self) -> Any:
        return self.compute()


class Times(Derived):
    """A column of seconds since 1970. A double holds those to under a microsecond."""

    def to_numpy(self) -> Array:
        microseconds = np.rint(self.compute() * 1e6)
        not_a_time = np.iinfo(np.int64).min
        return np.nan_to_num(microseconds, nan=not_a_time).astype(np.int64).view("datetime64[us]")

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DatetimeIndex(self.to_numpy(), tz="UTC")


Table: TypeAlias = dict[str, Array | Names | Numbers | Derived]


class Columns(Mapping[str, Array]):
    """NumPy arrays of one length, by name.

    Those that the engine returns are not copied. The rest, such as `a_fid`, are derived when first read,
    so the inputs' arrays must stay unchanged until then. `dict(columns)` reads them all.
    """

    def __init__(self, table: Table) -> None:
        self._table = table

    def __getitem__(self, name: str) -> Array:
        column = self._table[name]
        if not isinstance(column, np.ndarray):
            column = self._table[name] = column.to_numpy()
        return column

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<geoarc.Columns: {', '.join(self)}>"

    def __reduce__(self) -> tuple[type["Columns"], tuple[dict[str, Array]]]:
        return Columns, (dict(self),)


def to_frame(table: Table, crs: Any, index: Any) -> Any:
    import pandas as pd

    columns = {name: c if isinstance(c, np.ndarray) else c.to_pandas() for name, c in table.items()}
    geometry = columns.pop("geometry", None)
    if geometry is None:
        return pd.DataFrame(columns, index, copy=False)
    import geopandas

    geometry = geopandas.array.GeometryArray(geometry, crs)
    return geopandas.GeoDataFrame(
        columns, pd.RangeIndex(len(geometry)) if index is None else index, geometry=geometry, copy=False
    )


def feature_columns(prefix: str, layer: Layer, features: Callable[[], Array]) -> Table:
    table: Table = {f"{prefix}fid": Numbers(features, layer.index)}
    if layer.track_ids is not None:
        table[f"{prefix}track"] = Numbers(features, layer.track_ids)
    return table


def place_columns(prefix: str, layer: Layer, vertices: Array) -> Table:
    places = cache(partial(_core.locate, layer.core, vertices))
    return feature_columns(prefix, layer, lambda: places()["fid"]) | {
        f"{prefix}part": Numbers(lambda: places()["part"]),
        f"{prefix}arc": Numbers(lambda: places()["arc"]),
    }


def track_columns(prefix: str, layer: Layer, found: dict[str, Array]) -> Table:
    """A track's time and values, at the vertices and fractions that have this prefix."""

    def along(values: Array) -> Callable[[], Array]:
        return cache(partial(_core.interpolate, values, found[f"{prefix}vertex"], found[f"{prefix}fraction"]))

    table: Table = {} if layer.times is None else {f"{prefix}time": Times(along(layer.times))}
    return table | {f"{prefix}{name}": Derived(along(values)) for name, values in layer.values.items()}


def point_geometry(lon: Array, lat: Array) -> Table:
    def shapes() -> Array:
        from . import _shapes

        return _shapes.points(lon, lat)

    return {"geometry": Derived(shapes)}


def pick(found: dict[str, Array], *names: str) -> Table:
    return {name: found[name] for name in names}
