import gc
import pickle

import geoarc
import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

EQUATOR = "LINESTRING (-10 0, 10 0)"
MERIDIAN = "LINESTRING (3 -1, 3 1)"
HOLED = "POLYGON ((0 -4, 8 -4, 8 4, 0 4, 0 -4), (2 -1, 4 -1, 4 1, 2 1, 2 -1))"
DEGREE = geoarc.distance(0, 0, 1, 0)


def series(*texts, index=None, crs=4326):
    return geopandas.GeoSeries.from_wkt(list(texts), index=index, crs=crs)


def rows(table, *names):
    return list(zip(*(table[name].tolist() for name in names), strict=True))


def test_parts_of_every_kind_of_geometry():
    mixed = series(
        None,
        "POLYGON EMPTY",
        HOLED,
        f"GEOMETRYCOLLECTION (MULTILINESTRING ((5 1, 5 2), (-4 -2, -4 -1, -4 1)), POINT (-3 0), {MERIDIAN})",
        index=list("wxyz"),
    )
    with pytest.warns(geoarc.Notice, match="left out 2 features with null or empty"):
        found = geoarc.intersect(series(EQUATOR), mixed)
    assert rows(found, "kind", "lon", "b_fid", "b_part", "b_arc") == [
        ("cross", -4, "z", 1, 1),
        ("cross", 0, "y", 0, 3),
        ("cross", 2, "y", 1, 3),
        ("cross", 3, "z", 2, 0),
        ("cross", 4, "y", 1, 1),
        ("cross", 8, "y", 0, 1),
    ]
    assert found.crs == "EPSG:4326"
    assert list(found.geometry.x) == list(found.lon)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([2**60 + 1]),
        pd.Index(["a"]),
        pd.MultiIndex.from_tuples([("a", 1)]),
        pd.DatetimeIndex(["2020-01-01"], tz="UTC"),
        pd.CategoricalIndex(["a"]),
    ],
)
def test_labels_survive_missing_rows(index):
    points = series("MULTIPOINT (0 1, 0 80)", None, "POINT (1 0)", index=[7, 8, 7])
    found = geoarc.nearest(points, series(EQUATOR, index=index), within=2 * DEGREE)
    assert found.a_fid.tolist() == [7, 7, 7]
    assert found.b_fid.isna().tolist() == found.geometry.isna().tolist() == [False, True, False]
    assert found.b_fid[0] == index[0]


def test_numpy_in_and_out_without_copies():
    coordinates = np.array([[-10.0, 0], [10, 0], [3, -1], [3, 1]])
    lines = geoarc.Lines(coordinates, np.array([0, 2, 4]))
    assert np.shares_memory(lines.coordinates, coordinates)
    found = geoarc.intersect(lines, engine=geoarc.Engine("cpu", threads=1))
    assert not found["lon"].flags.owndata and "geometry" not in found
    assert rows(pickle.loads(pickle.dumps(found)), "kind", "a_fid", "b_fid", "lon") == [("cross", 0, 1, 3)]
    assert rows(geoarc.nearest([[0, 80]], lines, within=1), "b_fid", "b_arc") == [(-1, -1)]


def test_arrays_of_any_layout():
    coordinates = np.array([[0, 1], [0, 0]], np.int16).T
    assert geoarc.length(geoarc.Lines(coordinates, np.array([0, 2], np.uint32)))["length"] == [DEGREE]


def test_shapely_arrays_give_columns_with_geometry():
    found = geoarc.intersect(shapely.from_wkt([EQUATOR]), shapely.from_wkt(MERIDIAN))
    assert isinstance(found, geoarc.Columns)
    assert found["geometry"].tolist() == [shapely.Point(3, 0)]


def test_zones_from_shapely_and_from_offsets():
    zones = series(f"MULTIPOLYGON ({HOLED[8:]}, ((7 -1, 9 -1, 9 1, 7 1, 7 -1)))", "POLYGON EMPTY")
    _, coordinates, offsets = shapely.to_ragged_array([zones[0]])
    for form in (zones, geoarc.Polygons(coordinates, *offsets)):
        visits = geoarc.clip(series(EQUATOR), form)
        assert visits.geometry.bounds[["minx", "maxx"]].to_numpy().tolist() == [[0, 2], [4, 9]]
        assert rows(visits, "visit", "entry_from") == [(0, "outside"), (1, "outside")]
    assert geoarc.clip([[1, 0], [3, 0], [7.5, 0]], zones, total=True).visits.tolist() == [2, 0]


def test_densify_keeps_the_form_of_its_input():
    shapes = series(
        "LINESTRING Z (170 0 0, -170 0 20)",
        "POLYGON ((170 0, -170 0, -170 9, 170 9, 170 0))",
        "MULTILINESTRING ((0 0, 1 0))",
        "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 0))",
        "LINESTRING (5 5, 5 5)",
        "POINT (1 2)",
        "POINT EMPTY",
        None,
        index=list("abcdefgh"),
    )
    dense = geoarc.densify(shapes)
    assert dense["a"].wkt == "MULTILINESTRING Z ((170 0 0, 180 0 10), (-180 0 10, -170 0 20))"
    assert dense["b"].is_valid and len(dense["b"].geoms) == 2 and not dense["b"].has_z
    assert dense[2:].to_wkt().equals(shapes[2:].to_wkt())
    assert geoarc.densify(shapes["b"]) == dense["b"]
    arrays = geoarc.densify(geoarc.Polygons(shapely.get_coordinates(shapes["b"])))
    np.testing.assert_array_equal(arrays.coordinates, shapely.get_coordinates(dense["b"]))
    assert len(arrays) == 1


def test_densify_makes_up_no_height():
    line = shapely.LineString([(0, 0, np.nan), (1, 0, 2)])
    np.testing.assert_array_equal(geoarc.densify(line).coords, line.coords)


def test_missing_values_of_pandas_are_missing_geometries():
    lines = pd.Series([np.nan, shapely.from_wkt(EQUATOR), pd.NA])
    assert geoarc.length(lines)["length"].tolist() == [0, geoarc.distance(-10, 0, 10, 0), 0]
    assert lines[2] is pd.NA


def test_a_pair_is_one_point():
    assert geoarc.nearest((0, 1), series(EQUATOR))["distance"].tolist() == [DEGREE]


@pytest.mark.parametrize("text", ["POINT (1 1)", "POINT Z (1 1 5)", "MULTIPOINT (1 1, 50 50)"])
@pytest.mark.parametrize("crs", [4326, 3857])
def test_points_in_zones_are_flat_points_in_the_results_crs(text, crs):
    found = geoarc.clip(series(None, text).to_crs(crs), series(HOLED))
    assert found.a_fid.tolist() == [1]
    assert found.geometry.to_wkt(rounding_precision=9).tolist() == ["POINT (1 1)"]


def test_empty_points_are_passed_over_and_bad_ones_refused():
    assert geoarc.nearest(series("POINT EMPTY", "POINT (0 1)"), series(EQUATOR)).a_fid.tolist() == [1]
    for bad in [(np.nan, 0), (0, np.nan), (np.inf, 0)]:
        with pytest.raises(geoarc.CoordinateError, match="row 1"):
            geoarc.bin(shapely.points([(0, 0), bad]), 1)


def test_each_cell_has_its_own_area():
    points = [(lon, lat) for lat in (0, 89) for lon in (-179, -170, 160, 179)]
    cells = geoarc.bin(points, 7, bbox=(150, -90, -150, 90))
    alone = [geoarc.bin(centre, 7)["area"][0] for centre in zip(cells["lon"], cells["lat"], strict=True)]
    assert cells["area"].tolist() == alone and len(set(alone)) == 4


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_collector_is_left_as_it_was(switch):
    switch()
    geoarc.intersect(series(EQUATOR, MERIDIAN))
    assert gc.isenabled() == (switch is gc.enable)


def test_empty_inputs_give_no_rows():
    nothing, lines, zones = series(), series(EQUATOR), series(HOLED)
    for found in (
        geoarc.intersect(nothing),
        geoarc.intersect(lines, series(None)),
        geoarc.length(nothing),
        geoarc.nearest(nothing, lines),
        geoarc.on_arc([[0, 0]], nothing),
        geoarc.clip(nothing, zones),
        geoarc.clip(lines, nothing),
        geoarc.bin(nothing, 1),
        geoarc.densify(nothing),
        geoarc.intersect(geoarc.tracks(pd.DataFrame({"lon": [], "lat": [], "id": []}), "id")),
    ):
        assert len(found) == 0


@pytest.mark.parametrize("crs", [3857, 32631, 4807, 4277, 4979, "OGC:CRS84"])
def test_a_crs_is_honoured(crs):
    parallel, meridian = series("LINESTRING (-1 51, 1 51)"), series("LINESTRING (0.5 50, 0.5 52)")
    want, got = geoarc.intersect(parallel, meridian), geoarc.intersect(parallel.to_crs(crs), meridian)
    assert got.crs.equals("EPSG:4326", ignore_axis_order=True)
    assert geoarc.distance(got.lon, got.lat, want.lon, want.lat) < 0.01


def test_a_shared_datum_stays():
    lines = series("LINESTRING (-1 51, 1 51)", "LINESTRING (0.5 50, 0.5 52)", crs=4277)
    found = geoarc.intersect(lines[:1].to_crs(27700), lines[1:])
    assert (found.crs, found.lon[0]) == ("EPSG:4277", 0.5)


def test_another_body_brings_its_radius():
    moon = series(EQUATOR, crs="IAU_2015:30100")
    assert geoarc.length(moon)["length"][0] == geoarc.distance(-10, 0, 10, 0, radius=1737400)
    west_positive = series(MERIDIAN, crs="IAU_2015:49901")
    assert geoarc.intersect(west_positive, shapely.from_wkt(EQUATOR)).lon.tolist() == pytest.approx([-3])
    with pytest.raises(geoarc.InputError, match="different bodies"):
        geoarc.intersect(moon, series(MERIDIAN))


FIXES = pd.DataFrame(
    {
        "ship": ["Bo", "Ada", "Bo", "Ada"],
        "when": ["2024-01-01T02:00Z", "2024-01-01T01:00+01:00", "2024-01-01T00:00Z", "2024-01-01T01:00Z"],
        "lon": [1, 0, -1, 0],
        "lat": [0, -1, 0, 1],
        "depth": [30, 1, 10, None],
    },
    index=list("pqrs"),
)


@pytest.mark.parametrize("form", ["columns", "index", "geometry"])
def test_tracks(form):
    points = geopandas.points_from_xy(FIXES.lon, FIXES.lat)
    frame = {
        "columns": FIXES,
        "index": FIXES.set_index(["ship", "when"]),
        "geometry": geopandas.GeoDataFrame(FIXES.drop(columns=["lon", "lat"]), geometry=points),
    }[form]
    tracks = geoarc.tracks(frame, "ship", "when", values="depth")
    found = geoarc.intersect(tracks)
    assert rows(found, "a_track", "b_track", "dt", "a_depth") == [("Bo", "Ada", -1800, 20)]
    assert found.a_time[0] == pd.Timestamp("2024-01-01T01:00Z") and np.isnan(found.b_depth[0])
    assert len(geoarc.intersect(tracks, max_dt=pd.Timedelta("29min"))) == 0
    assert geoarc.length(tracks)["length"].to_dict() == {"Bo": 2 * DEGREE, "Ada": 2 * DEGREE}
    assert geoarc.clip(tracks, series(HOLED)).exit_time[0] == pd.Timestamp("2024-01-01T02:00Z")
    assert geoarc.nearest([[0.5, 0], [9, 9]], tracks, within=1).b_time.isna().tolist() == [False, True]
    assert list(geoarc.densify(tracks).index) == ["Bo", "Ada"]


def test_tracks_by_several_columns_in_a_time_zone():
    fixes = FIXES.assign(leg=1, when=pd.to_datetime(FIXES.when, utc=True).dt.tz_convert("Asia/Tokyo"))
    tracks = geoarc.tracks(fixes, ["ship", "leg"], "when")
    assert rows(geoarc.intersect(tracks), "a_track", "a_time") == [
        (("Bo", 1), pd.Timestamp("2024-01-01T01Z"))
    ]
    assert geoarc.length(tracks).index.names == ["ship", "leg"]


def test_a_gap_in_a_track_is_refused_with_both_fixes():
    fixes = pd.DataFrame({"lon": [*np.linspace(0, 1, 50), 90], "lat": 0})
    with pytest.raises(geoarc.InputError, match=r'max_gap="5000km".*max_gap="none"'):
        geoarc.tracks(fixes)
    for max_gap, degrees in [("5000km", 1), ("none", 90), (np.inf, 90)]:
        assert geoarc.length(geoarc.tracks(fixes, max_gap=max_gap))["length"][0] == pytest.approx(
            degrees * DEGREE
        )


BAD = series(EQUATOR, "MULTILINESTRING ((0 0, 1 1), (0 0, 1 1, 2 91))", index=["good", "bad"])
BAD_POINTS = series("MULTIPOINT (0 0, 1 1)", "MULTIPOINT (0 0, 0 91)", index=["good", "bad"])
REFUSALS = {
    "second input, row 'bad', part 1, vertex 2: .*91": lambda: geoarc.intersect(series(EQUATOR), BAD),
    "first input, row 'bad', part 1, vertex 2": lambda: geoarc.densify(BAD),
    "first input, row 'bad', part 1, vertex 0": lambda: geoarc.nearest(BAD_POINTS, series(EQUATOR)),
    "row 'bad', part 1": lambda: geoarc.bin(BAD_POINTS, 1),
    "second input: holds points or lines, where polygons": lambda: geoarc.clip(BAD[:1], BAD[:1]),
    "first input: holds lines or polygons, where points": lambda: geoarc.on_arc(BAD[:1], BAD[:1]),
    "holds points, where lines are needed.*track_id=": lambda: geoarc.length([[0, 0], [1, 1]]),
    r"second input, row \(1, 0\)": lambda: geoarc.distance(0, 0, [1, 2], [[0], [np.nan]]),
    "first input, row 1,": lambda: geoarc.distance(np.ma.array([0, 0], mask=[0, 1]), 0, 0, 0),
    "row 's', part 0": lambda: geoarc.tracks(FIXES, lon="depth"),
    "row 's': the track id is missing": lambda: geoarc.tracks(FIXES, "depth"),
    "row 'p': .*'Bo'.*time_format": lambda: geoarc.tracks(FIXES, time="ship"),
    "row 'p': 'Bo' in column 'ship' is not a number": lambda: geoarc.tracks(FIXES, values=["ship"]),
    "in column 't' is not a number": lambda: geoarc.tracks(FIXES.assign(t=pd.Timestamp(0)), values="t"),
    "row 'x': a str is no geometry": lambda: geoarc.length(pd.Series([None, EQUATOR], list("wx"), object)),
    "second input, row 'bad', part 1, vertex 2: l": lambda: geoarc.intersect(series(EQUATOR), BAD, snap=1),
    "row 'bad', part 1, vertex 2: lat": lambda: geoarc.Index(BAD),
    "is a number.*time_unit": lambda: geoarc.tracks(FIXES, time="lon"),
    "no netCDF file. Read other formats with GeoPandas": lambda: geoarc.length(__file__),
    "'boat' names no column": lambda: geoarc.tracks(FIXES, "boat"),
    'has no geometry.*columns="lon=NAME,lat=NAME"': lambda: geoarc.length(FIXES[["ship"]]),
}
MISUSES = {
    "part_offsets must": lambda: geoarc.length(geoarc.Lines([[0, 0], [1, 1]], [0, 3])),
    "array of integers": lambda: geoarc.Lines([[0, 0], [1, 1]], [0, 1.5]),
    r"shape \(n, 2\)": lambda: geoarc.Points([[0, 0, 0], [1, 1, 1]]),
    "feature_offsets must": lambda: geoarc.Polygons([[0, 0]], [0, 1], [0, 1], [0, -1]),
    "'crosses' is not one of cross": lambda: geoarc.intersect(series(EQUATOR), kind="crosses"),
    "`max_dt` needs": lambda: geoarc.intersect(series(EQUATOR), max_dt=5),
    "Did you mean `max_dt`": lambda: geoarc.intersect(series(EQUATOR), max_dtt=5),
    "one value for each": lambda: geoarc.bin([[0, 0]], 1, value=[1, 2]),
    "index is not the points'": lambda: geoarc.bin(BAD_POINTS, 1, value=pd.Series([1, 2], ["bad", "good"])),
    "'5kg' is not a length": lambda: geoarc.nearest([[0, 0]], series(EQUATOR), within="5kg"),
    "takes four numbers": lambda: geoarc.bin([[0, 0]], 1, bbox=(1, 2)),
    "must be a geoarc.Engine": lambda: geoarc.length(series(EQUATOR), engine="cpu"),
    "is not a duration": lambda: geoarc.tracks(FIXES, time="when", max_gap_time="3 parsecs"),
    "a dict is no table": lambda: geoarc.tracks({"lon": [0], "lat": [0]}),
    "only the engine": lambda: geoarc.intersect(geoarc.Index(series(EQUATOR)), engine=geoarc.Engine("cpu")),
    "radius": lambda: geoarc.distance(0, 0, 1, 1, radius=-1),
}


@pytest.mark.parametrize("message", REFUSALS | MISUSES)
def test_errors_name_the_row_or_the_cause(message):
    with pytest.raises(
        geoarc.InputError if message in REFUSALS else geoarc.UsageError, match=message
    ) as caught:
        (REFUSALS | MISUSES)[message]()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_distance_broadcasts():
    lon, lat = np.array([1, 2, 3]), np.array([[0], [45]])
    want = [[geoarc.distance(0, 0, float(x), float(y)) for x in lon] for y in lat[:, 0]]
    assert geoarc.distance(0, 0, lon, lat).tolist() == want
    assert geoarc.distance(0, 0, 90, 0, radius=2) == np.pi and isinstance(want[0][0], float)
    assert geoarc.distance([], [], 0, 0).shape == (0,)
    assert geoarc.azimuth(0, 0, [0, -1], [1, 0]).tolist() == [0, 270]
