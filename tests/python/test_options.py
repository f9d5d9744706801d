"""Snapping, kept indexes and radians, beyond what the command line can be compared on."""

import pickle

import geoarc
import numpy as np
import pytest
import shapely
from test_inputs import EQUATOR, HOLED, MERIDIAN, rows, series


def test_snap_keeps_the_form_of_its_input():
    texts = "LINESTRING Z (0 0 5, 1 0 6)", None, "POLYGON ((1 1e-9, 2 0, 2 1, 1 1e-9))", "POINT EMPTY"
    frame = series(*texts, index=list("abcd")).to_frame("shape").assign(depth=range(4))
    snapped = geoarc.snap(frame, 0.001)
    want = series(*(text and text.replace("1e-9", "0") for text in texts), index=list("abcd"))
    assert snapped.geometry.to_wkb().equals(want.to_wkb()) and snapped.crs == 4326
    assert list(snapped.depth) == [0, 1, 2, 3] and frame.geometry["c"].exterior.coords[0] == (1, 1e-9)
    assert geoarc.snap([[1, 0], [1, 1e-9]], 0.001).tolist() == [[1, 0], [1, 0]]
    assert geoarc.snap([[1, 0], [1, 1e-9]], 0.001, radians=True).tolist() == [[1, 0], [1, 1e-9]]
    assert geoarc.length(geoarc.snap(geoarc.Lines([[1, 0], [1, 1e-9]]), 0.001))["length"] == [0]


@pytest.mark.skipif(not hasattr(shapely, "has_m"), reason="this shapely has no M")
def test_snap_keeps_z_beside_m():
    snapped = geoarc.snap(series("POINT ZM (0 0 1 2)", "POINT M (1 1 2)"), 1)
    assert list(snapped.to_wkt()) == ["POINT Z (0 0 1)", "POINT (1 1)"]


@pytest.mark.parametrize("crs", [4326, 27700])
@pytest.mark.parametrize("other_crs", [4326, 4277, None])
def test_an_index_stands_for_its_input_on_any_datum(crs, other_crs):
    lines = series("LINESTRING (-1 51, 1 51)", index=["x"]).to_crs(crs)
    other, index = series("LINESTRING (0.5 50, 0.5 52)", crs=other_crs), geoarc.Index(lines)
    want = geoarc.intersect(other, lines)
    for kept in (index, index, pickle.loads(pickle.dumps(index))):
        got = geoarc.intersect(other, kept)
        assert len(got) == 1 and got.equals(want) and got.crs == want.crs


def test_an_index_outlives_changes_to_its_input():
    coordinates, frame = np.array([[3.0, -1], [3, 1]]), series(MERIDIAN)
    indexes = geoarc.Index(geoarc.Lines(coordinates)), geoarc.Index(frame)
    coordinates[:], frame[0] = 50, None
    for index in indexes:
        assert rows(geoarc.intersect(series(EQUATOR), index), "lon", "lat") == [(3, 0)]
    assert geoarc.densify(indexes[1]).geometry[0].wkt == MERIDIAN


def test_calls_run_on_the_engine_of_their_index():
    engine = geoarc.Engine("cpu", threads=1)
    index = geoarc.Index(series(HOLED), engine=engine)
    assert len(geoarc.intersect(series(EQUATOR), index)) == 4
    assert geoarc.clip(series(EQUATOR), index).equals(geoarc.clip(series(EQUATOR), series(HOLED)))


def test_radians_of_pairs():
    assert geoarc.distance(0, 0, 0.5, 0, radians=True, radius=2) == 1
    assert geoarc.azimuth(0, 0, 0.5, 0, radians=True) == np.pi / 2


def test_what_was_made_from_radians_keeps_its_unit():
    arc = geoarc.Lines([[0, 0], [0.5, 0]])
    for made in (geoarc.Index, geoarc.densify, lambda a, radians: geoarc.snap(a, 1, radians=radians)):
        found = geoarc.length(made(arc, radians=True), radius=2)
        assert rows(found, "length", "azimuth1") == [(1, 90)]


def test_geometry_has_the_unit_of_the_columns():
    bent, zones = series("LINESTRING (-1 2, 1 2, 1 5)"), series(HOLED)
    for verb, inputs in [
        (geoarc.clip, [bent, zones]),
        (geoarc.clip, [series("POINT (1 2)"), zones]),
        (geoarc.intersect, [bent, zones]),
        (geoarc.densify, [series(HOLED, "POINT (1 2)", EQUATOR)]),
    ]:
        got, want = verb(*inputs, radians=True), verb(*inputs)
        assert got.crs is None
        np.testing.assert_allclose(got.get_coordinates(), np.radians(want.get_coordinates()), atol=1e-15)


def test_pairs_of_points_on_an_ellipsoid():
    assert geoarc.distance(0, 0, 0, 90, ellipsoid="WGS84") == pytest.approx(10001965.7293, abs=1e-4)
    assert geoarc.distance(0, 0, 90, 0, ellipsoid=(2, 100)) == np.pi
    assert geoarc.azimuth(0, 0, 1, 1, ellipsoid="WGS84") == pytest.approx(45.188, abs=1e-3)
    with pytest.raises(geoarc.UsageError, match="either `radius` or `ellipsoid`"):
        geoarc.distance(0, 0, 1, 1, radius=1, ellipsoid="WGS84")
