from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Keywords: TypeAlias = Sequence[tuple[str, Sequence[str]]]
_Shapes: TypeAlias = tuple[
    _Array, _Array, _Array, _Array
]  # Coordinates, offsets of parts and features, and roles.

VERSION: str
EARTH_RADIUS: float

def built_with_cuda() -> bool: ...
def find_gpu() -> str | None: ...

class Engine:
    def __init__(self, device: str, threads: int, memory: int, /) -> None: ...
    def trim(self) -> None: ...
    def last_device(self) -> str: ...

class Field:
    @staticmethod
    def of_reals(values: _Array, /) -> Field: ...
    @staticmethod
    def of_integers(values: _Array, nulls: _Array, are_boolean: bool, /) -> Field: ...
    @staticmethod
    def of_times(ticks: _Array, nulls: _Array, per_second: int, /) -> Field: ...
    @staticmethod
    def of_texts(texts: list[str], nulls: _Array, /) -> Field: ...

class ArrowTable:
    names: list[str]
    def __init__(self, stream: object, /) -> None: ...
    def metadata(self, key: str, column: int | None = None, /) -> str: ...
    def is_binary(self, column: int, /) -> bool: ...

class Variable:
    def __init__(
        self,
        name: str,
        dimensions: Sequence[str],
        shape: Sequence[int],
        is_integer: bool,
        texts: dict[str, str],
        numbers: dict[str, list[float]],
        /,
    ) -> None: ...

class Source:
    def __init__(self, crs: str, radians: bool | None, is_kept: bool, /) -> None: ...
    def set_geometry(
        self,
        coordinates: _Array,
        parts: _Array,
        features: _Array,
        roles: _Array,
        heights: Callable[[], _Array | None] | None,
        /,
    ) -> None: ...
    def set_columns(self, names: Sequence[str], column_at: Callable[[int], Field], /) -> None: ...
    def set_mesh(
        self, variables: Sequence[Variable], read: Callable[[str, list[int]], _Array], /
    ) -> None: ...
    def set_grid(self, name: str, /) -> None: ...
    def set_arrow(
        self, table: ArrowTable, geometry: int | None, encoding: str, declares_arcs: bool, /
    ) -> None: ...

class Result:
    key: str  # The column, such as "fid", in which each feature of an input stands at most once.
    annotated: int | None  # The input whose own rows these are.
    notices: list[str]
    rows: int
    names: list[str]
    has_geometry: bool
    has_arrays: bool  # Its shapes are all lines or all polygons, and shapes() copies nothing.
    crs: str | None  # None under radians, and empty for WGS 84.
    def has_tracks(self, input: int, /) -> bool: ...
    def columns_with(self, place: int, /) -> dict[int, tuple[str, Any, Any]]: ...
    def own_rows(self) -> _Array: ...
    def points(self) -> _Array | None: ...
    def wkb(self) -> list[bytes | None]: ...
    def weights(self, normalize: str, /) -> tuple[tuple[_Array, _Array, _Array], tuple[int, int]]: ...
    def shapes(self) -> _Shapes: ...
    def input_shapes(self) -> _Shapes: ...
    def input_rows(self) -> tuple[_Array, _Array]: ...  # Its fids, and Layer::stored_vertex.
    def arrow_stream(self, geometry_json: str, /) -> object: ...

def run(
    verb: str, sources: Sequence[Source], options: _Keywords, engine: Engine, /, other: Source | None = None
) -> Result: ...
def prepare(
    sources: Sequence[Source],
    options: _Keywords,
    engine: Engine,
    /,
    keeps_all: bool = False,
    indexes: bool = False,
) -> Result: ...
def distinct_names(names: Sequence[str], /) -> list[str]: ...  # As the columns of a result get them.
def distance(
    engine: Engine, start: _Array, end: _Array, radius: float | None, ellipsoid: str, radians: bool, /
) -> _Array: ...
def azimuth(
    engine: Engine, start: _Array, end: _Array, radius: float | None, ellipsoid: str, radians: bool, /
) -> _Array: ...
