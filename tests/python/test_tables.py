"""Tables of other libraries, through Arrow, and results beside their inputs."""

import duckdb
import geoarc
import geopandas
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
import shapely
from test_inputs import EQUATOR, FIXES, HOLED, MERIDIAN, rows, series

LIBRARIES = {
    "pyarrow": lambda table: table,
    "in batches": lambda table: pa.Table.from_batches(table.to_batches(max_chunksize=1)),
    "polars": polars.from_arrow,
    "duckdb": duckdb.from_arrow,
}
SHAPES = {
    "points": series("POINT (1 2)", None, "POINT (3 0.5)"),
    "lines": series(MERIDIAN, None, "MULTILINESTRING ((5 1, 5 -2), (7 -3, 7 3))"),
    "polygons": series(None, HOLED, "MULTIPOLYGON (((9 -1, 12 0, 9 1, 9 -1)))"),
}


def assert_same(got, want):
    for name in want.columns.drop("geometry", errors="ignore"):
        np.testing.assert_array_equal(got[name], want[name].to_numpy(), name)


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("encoding", [("WKB", True), ("geoarrow", True), ("geoarrow", False)])
@pytest.mark.parametrize("library", ["pyarrow", "in batches"])
def test_geoarrow_gives_what_geopandas_does(kind, encoding, library):
    frame = SHAPES[kind].to_crs(3857).to_frame("shape")
    table = LIBRARIES[library](
        pa.table(frame.to_arrow(geometry_encoding=encoding[0], interleaved=encoding[1]))
    )
    verb, other = geoarc.nearest if kind == "points" else geoarc.intersect, shapely.from_wkt(EQUATOR)
    want = verb(frame, other)
    assert len(want) > 1
    assert_same(verb(table, other), want[["a_fid", "lon", "lat"]])


@pytest.mark.parametrize("library", LIBRARIES)
def test_tracks_from_any_library(library):
    fixes = FIXES.assign(when=pd.to_datetime(FIXES.when, utc=True), mmsi=[7, 2**60 + 1] * 2)
    table = LIBRARIES[library](pa.Table.from_pandas(fixes, preserve_index=False))
    found = geoarc.intersect(table, track_id="mmsi", time="when", values="depth", fields="ship")
    assert rows(found, "a_track", "b_track", "b_ship", "dt", "a_depth") == [(7, 2**60 + 1, "Ada", -1800, 20)]
    kept = geoarc.tracks(table, "ship", "when")
    assert rows(geoarc.intersect(kept), "a_track", "b_track", "dt") == [("Bo", "Ada", -1800)]


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_column_of_wkb_needs_no_metadata(library):
    table = pa.table({"geometry": shapely.to_wkb(shapely.from_wkt([EQUATOR, MERIDIAN])), "name": ["e", "m"]})
    assert rows(geoarc.intersect(LIBRARIES[library](table), fields="name"), "a_name", "b_name", "lon") == [
        ("e", "m", 3)
    ]


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_geoparquet_brings_its_crs(tmp_path, routes, coast, encoding):
    zones = coast[coast.area_km2 < 1e6].to_crs(3857)
    zones.to_parquet(tmp_path / "zones.parquet", geometry_encoding=encoding, index=False)
    got = geoarc.clip(routes, pyarrow.parquet.read_table(tmp_path / "zones.parquet"), edge_error=1000)
    assert len(got) > 100 and got.equals(geoarc.clip(routes, zones.reset_index(drop=True), edge_error=1000))


def test_spherical_edges_are_arcs():
    def holds(metadata):
        field = pa.field(
            "g",
            pa.binary(),
            metadata={"ARROW:extension:name": "geoarrow.wkb", "ARROW:extension:metadata": metadata},
        )
        return len(
            geoarc.clip((-110, 49.5), pa.table([[shapely.box(-125, 30, -95, 49).wkb]], pa.schema([field])))[
                "a_fid"
            ]
        )

    assert (holds("{}"), holds('{"edges": "spherical"}')) == (0, 1)


def test_every_result_is_an_arrow_stream():
    points = [[0, 1], [0, 80]]
    for lines in (geoarc.Lines([[-10, 0], [10, 0]]), series(EQUATOR)):
        found = geoarc.nearest(points, lines, within="200km")
        table = pa.RecordBatchReader.from_stream(found).read_all()
        assert table["b_fid"].to_pylist() == [0, None]
        assert geopandas.GeoDataFrame.from_arrow(table).geometry.tolist() == [shapely.Point(0, 0), None]
        assert duckdb.from_arrow(table).count("distance").fetchall() == [(1,)]
    assert polars.DataFrame(geoarc.length(geoarc.Lines([[0, 0], [1, 0]])))["azimuth1"].to_list() == [90]


def test_a_result_for_each_feature_fits_a_sorted_frame(coast):
    frame = pd.DataFrame(np.random.default_rng(1).uniform(-80, 80, (50, 2)), columns=["lon", "lat"])
    want = geoarc.nearest(frame, coast, boundary=True)["distance"]
    frame = frame.sort_values("lat")
    frame["d"] = geoarc.nearest(frame, coast, boundary=True)["distance"]
    assert frame.d.sort_index().tolist() == want.tolist() and want.nunique() == 50


def test_a_time_without_a_zone_is_utc_whatever_came_before():
    fixes = FIXES.assign(
        when=["2024-01-01T03:00+01:00", "2024-01-01T00:00", "2024-01-01T00:00", "2024-01-01T01:00"]
    )
    assert geoarc.intersect(fixes, track_id="ship", time="when").dt.tolist() == [-1800]


def test_a_result_in_batches_is_the_same(routes, coast):
    small = geoarc.Engine("cpu", memory=2**20)
    assert geoarc.clip(routes, coast, edge_error=1e4, engine=small).equals(
        geoarc.clip(routes, coast, edge_error=1e4)
    )


def test_notices_are_warnings_in_pythons_words():
    with pytest.warns(geoarc.Notice, match="first input, row 'north'.*a_edges=\"linear\"") as caught:
        geoarc.intersect(series("LINESTRING (-120 49, -110 49, -95 49)", index=["north"]), series(MERIDIAN))
    assert caught[0].filename == __file__


def test_annotate_gives_the_frame_back_with_its_index_types_and_crs():
    frame = (
        SHAPES["lines"]
        .to_crs(3857)
        .to_frame("shape")
        .assign(Length=pd.Categorical(list("xyz")))
        .set_axis(list("pqr"))
    )
    got = geoarc.clip(frame, series(HOLED, index=["zone"]), annotate=True)
    pd.testing.assert_frame_equal(got[frame.columns], frame.loc[list("pqrr")])
    assert got.b_fid.isna().tolist() == [True, True, False, False] and got.r_length.iloc[-1] > 0


def test_pieces_come_with_their_own_columns():
    frame = series(EQUATOR, None, MERIDIAN, index=list("abc")).to_frame("shape")
    frame = frame.assign(kind=pd.Categorical(["x", "y", "z"]), length=[7, 8, 9], tags=[[1], [], [2, 3]])
    with pytest.warns(geoarc.Notice, match="null or empty"):
        pieces = geoarc.split(frame)
    assert list(pieces.columns[5:]) == ["kind", "length_2", "tags", "geometry"]
    assert rows(pieces, "fid", "piece", "kind", "length_2") == [
        ("a", 0, "x", 7),
        ("a", 1, "x", 7),
        ("c", 0, "z", 9),
        ("c", 1, "z", 9),
    ]
    assert pieces.kind.dtype == frame.kind.dtype and pieces.tags[3] == [2, 3] and pieces.crs == 4326
    assert list(geoarc.length(pieces)["length"]) == pytest.approx(list(pieces["length"]))
    table = geoarc.split(pa.table({"n": [5], "geometry": [shapely.from_wkt(EQUATOR).wkb]}), series(MERIDIAN))
    assert list(table.n) == [5, 5]


def test_while_keeps_arcs_of_tracks():
    fixes = pd.DataFrame({"id": "A", "lon": [0.0, 1, 2, 3], "lat": 0.0, "wind": [9, 70, 80, 9]})
    fixes["t"] = pd.to_datetime([0, 10, 30, 70], unit="s")
    kept = geoarc.tracks(fixes, "id", "t", while_="wind > 64")
    assert list(geoarc.length(kept).duration) == [20]
    assert rows(geoarc.split(kept), "track", "wind", "duration") == [("A", 70, 20)]
    assert list(geoarc.length(kept, while_="wind > 0", a_while="wind < 75").duration) == [10]
    with pytest.raises(geoarc.InputError, match="`while_` 'gust > 1' names no column"):
        geoarc.length(fixes, track_id="id", while_="gust > 1")
