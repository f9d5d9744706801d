"""Every verb gives the same columns, nulls and geometry through the command and through Python."""

import io
import os
import subprocess

import geoarc
import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import DATA

COMMAND = os.environ.get("GEOARC_COMMAND")
pytestmark = pytest.mark.skipif(not COMMAND, reason="GEOARC_COMMAND does not name the command")

TRACKS = {"track_id": "ship", "time": "when", "values": "depth", "max_gap": "80km", "max_gap_time": "8min"}

# A verb, its inputs and its options.
CASES = [
    ("intersect", "routes coast", {"measures": True, "fields": ["origin", "area_km2"]}),
    ("intersect", "routes", {"kind": ["touch", "overlap"]}),
    ("intersect", "routes", {"min_angle": 80, "pairs": "between", "where": "origin LIKE 'A%'"}),
    ("intersect", "routes coast", {"count": True, "b_edges": "linear", "b_edge_error": "5km"}),
    ("intersect", "routes coast", {"bin": 10, "per_km2": True}),
    ("intersect", "routes coast", {"snap": 3e4}),
    ("intersect", "routes coast", {"b_snap": "50km"}),
    ("intersect", "boxes", {"geometry": "line", "edge_error": 500}),
    ("intersect", "fixes", {**TRACKS, "max_dt": "1h", "fields": "all"}),
    ("intersect", "fixes", {"track_id": "ship", "radians": True, "measures": True, "min_angle": 1}),
    ("length", "coast", {"radius": 1000}),
    ("length", "routes", {"ellipsoid": "WGS84", "total": True}),
    ("length", "fixes", TRACKS),
    ("area", "coast", {"fields": "area_km2"}),
    ("area", "boxes", {"total": True, "radius": 1}),
    ("overlay", "coast boxes", {"edge_error": 1000, "b_fields": "n"}),
    ("overlay", "coast boxes", {"total": True, "value": "area_km2"}),
    ("overlay", "boxes boxes", {"no_geometry": True}),
    ("overlay", "boxes coast", {"by": "a_n"}),
    ("nearest", "airports coast", {"within": "50km"}),
    ("nearest", "airports boxes", {"boundary": True}),
    ("nearest", "fixes fixes", {"time": "when", "b_track_id": "ship", "b_where": "depth > 0.5"}),
    ("nearest", "fixes fixes", {"time": "when", "track_id": "ship", "max_dt": "10min", "k": 2}),
    ("nearest", "airports", {"k": 5, "fields": "iata"}),
    ("nearest", "fixes", {**TRACKS, "max_dt": 0}),
    ("nearest", "lanes boxes", {"k": 2, "within": "100km"}),
    ("near", "fixes", {**TRACKS, "within": "20km", "fields": "all"}),
    ("near", "fixes", {"time": "when", "within": "20km", "max_dt": "5min"}),
    ("near", "fixes", {**TRACKS, "within": 2e3, "max_dt": "any", "by": ["a_track", "b_track"]}),
    ("near", "routes airports", {"within": "10km", "count": True}),
    ("near", "lanes boxes", {"within": "30km", "geometry": "line", "edge_error": 100}),
    ("near", "boxes", {"within": "30km", "boundary": True}),
    ("near", "airports boxes", {"within": "500km", "annotate": True, "b_fields": "n"}),
    ("on-arc", "fixes fixes", {"time": "when", "track_id": "ship", "tolerance": "5km", "max_dt": "1h"}),
    ("on-arc", "airports routes", {"tolerance": 5e3}),
    ("clip", "routes coast", {"edge_error": 1e4}),
    ("clip", "routes boxes", {"total": True}),
    ("clip", "airports coast", {}),
    ("clip", "fixes boxes", TRACKS),
    ("clip", "fixes coast", {"track_id": "ship", "radians": True, "edge_error": 1e4}),
    ("clip", "routes coast", {"outside": True, "edge_error": 1e4}),
    ("clip", "fixes boxes", {**TRACKS, "outside": True}),
    ("clip", "fixes boxes", {**TRACKS, "outside": True, "total": True}),
    ("clip", "fixes boxes", {**TRACKS, "total": True}),
    ("clip", "airports coast", {"outside": True}),
    ("split", "routes coast", {"edge_error": 1e4}),
    ("split", "lanes", {"kind": "cross", "pairs": "between", "fields": "n", "edge_error": 500}),
    ("split", "lanes boxes", {"by": "n"}),
    ("split", "fixes boxes", {**TRACKS, "fields": "depth"}),
    ("length", "fixes", {**TRACKS, "while_": "depth > 0.3", "where": "depth < 0.95"}),
    ("intersect", "fixes boxes", {"track_id": "ship", "a_while": "depth > 0.3"}),
    ("intersect", "routes coast", {"bin": 20, "geometry": "cell"}),
    ("bin", "fixes", {"cell": 0.3, "track_id": "ship", "time": "when", "geometry": "cell"}),
    ("densify", "routes", {"edge_error": 5000, "fields": "origin"}),
    ("densify", "coast", {"edge_error": 5000, "fields": "area_km2"}),
    ("bin", "routes", {"cell": 10, "bbox": [170, -50, -100, 50]}),
    ("bin", "airports", {"cell": 30, "value": "lat", "snap": 9e4}),
    ("clip", "routes coast", {"by": ["origin", "entry_from"], "a_where": "origin < 'C'"}),
    ("clip", "fixes boxes", {**TRACKS, "by": "a_track"}),
    ("nearest", "airports boxes", {"annotate": True, "within": "500km", "b_fields": "n"}),
    ("length", "lanes", {"wkt": True}),
    ("validate", "boxes", {"sample": 20}),
    ("validate", "lanes boxes", {"within": "5km", "ellipsoid": "WGS84"}),
    ("intersect", "routes boxes", {"measures": True, "ellipsoid": "WGS84"}),
    ("clip", "fixes boxes", {**TRACKS, "ellipsoid": "GRS80"}),
    ("near", "lanes ports", {"within": "30km", "ellipsoid": "WGS84"}),
    ("split", "lanes", {"ellipsoid": "WGS84"}),
    ("nearest", "ports lanes", {"ellipsoid": "6378388,297"}),
    ("overlay", "boxes boxes", {"ellipsoid": "WGS84"}),
    ("bin", "lanes", {"cell": 1, "per_km2": True, "ellipsoid": "WGS84"}),
]

# Each is tried with the boxes and lanes in these CRSs: projected, and on other datums.
CRSS = [32633, 3035, 23033]
CASES_IN_CRS = [
    ("intersect", "lanes boxes"),
    ("clip", "lanes boxes"),
    ("nearest", "ports boxes"),
    ("near", "lanes boxes"),
    ("length", "boxes"),
    ("area", "boxes"),
    ("overlay", "boxes boxes"),
    ("densify", "boxes"),
    ("on-arc", "ports lanes"),
    ("bin", "lanes"),
]
REQUIRED = {"bin": {"cell": 1}, "near": {"within": "30km"}}


def write_inputs(folder, crs):
    random = np.random.default_rng(1)
    fixes = pd.DataFrame(random.uniform(0, 1, (200, 3)), columns=["lon", "lat", "depth"])
    fixes["ship"] = random.choice(["Ada", "Bo", "Cy"], 200)
    fixes["when"] = pd.to_datetime(1.7e9 + 60 * random.permutation(200), unit="s", utc=True)
    fixes.to_csv(folder / "fixes.csv", index=False)
    ends = random.uniform([11, 41], [17, 46], (20, 2, 2))
    shapes = {
        "boxes": shapely.box([12, 14, 0.2], [42, 43, 0.2], [14, 16, 0.7], [44, 45, 0.6])[
            : 2 if crs != 4326 else 3
        ],
        "lanes": shapely.linestrings(ends),
        "ports": shapely.points(ends[:, 0]),
    }
    for name, geometry in shapes.items():
        frame = geopandas.GeoDataFrame({"n": range(len(geometry))}, geometry=geometry, crs=4326)
        frame.to_crs(crs).to_file(folder / f"{name}.gpkg")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("inputs"), 4326)


@pytest.fixture(scope="module", params=CRSS)
def folder_in_crs(tmp_path_factory, request):
    return write_inputs(tmp_path_factory.mktemp("inputs"), request.param)


def read_input(path):
    """With the command's fids for an index."""
    if path.suffix != ".csv":
        return geopandas.read_file(path, fid_as_index=True)
    table = pd.read_csv(path, dtype=str)
    table = table.astype(
        {name: float for name in ("lon", "lat", "depth") if name in table}
    )  # Old pandas misrounds.
    return table.set_axis(table.index + 1)


def run_command(verb, paths, options):
    words = [
        COMMAND,
        verb,
        *paths,
        "-q",
        "--lco",
        "GEOMETRY=AS_WKT",
        *(["--cell-area"] if verb == "bin" else []),
    ]
    for name, value in options.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        words.append("--" + name.rstrip("_").replace("_", "-") + ("" if value is True else "=" + text))
    text = subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout
    return pd.read_csv(io.BytesIO(text), dtype=object, keep_default_na=False)


def assert_same_cells(got, want, name):
    assert list(got.isna()) == list(want == ""), name
    got, want = got[(want != "").to_numpy()], want[want != ""]
    if got.dtype.kind == "M":
        assert list(got) == list(pd.to_datetime(want, format="ISO8601")), name
    elif pd.api.types.is_numeric_dtype(got):
        assert [float(cell) for cell in got] == [float(cell) for cell in want], name
    else:
        assert [str(cell) for cell in got] == list(want), name


def assert_same(folder, verb, inputs, options, prepare=lambda frame: frame):
    paths = [
        next(
            path
            for place in (folder, DATA)
            for path in place.glob(f"{name}.*")
            if path.suffix in (".gpkg", ".shp", ".csv")
        )
        for name in inputs.split()
    ]
    want = run_command(verb, paths, options)
    got = getattr(geoarc, verb.replace("-", "_"))(*(prepare(read_input(path)) for path in paths), **options)
    assert len(want) > 0
    if options.get("annotate"):  # A table of lon and lat stays one.
        want = want.drop(columns="WKT")
    assert list(got.rename(columns={"geometry": "WKT"}).columns) == list(want.columns)
    for name in want.columns.drop("WKT", errors="ignore"):
        assert_same_cells(got[name], want[name], name)
    if "WKT" in want:
        shapes = shapely.from_wkt(want.WKT.where(want.WKT != "", None).to_numpy())
        assert list(shapely.get_num_geometries(got.geometry)) == list(shapely.get_num_geometries(shapes))
        assert list(shapely.to_wkb(shapely.get_parts(list(got.geometry)))) == list(
            shapely.to_wkb(shapely.get_parts(shapes))
        )


def test_every_verb_has_a_case():
    listed = subprocess.run([COMMAND, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout
    verbs = {line.split()[0] for line in listed.split("Verbs:\n")[1].split("\n\n")[0].splitlines()}
    assert verbs == {verb for verb, _, _ in CASES}


@pytest.mark.parametrize(("verb", "inputs", "options"), CASES, ids=lambda case: str(case)[:30])
def test_verb(folder, verb, inputs, options):
    assert_same(folder, verb, inputs, options)


@pytest.mark.parametrize(("verb", "inputs"), CASES_IN_CRS)
def test_verb_in_another_crs(folder_in_crs, verb, inputs):
    assert_same(
        folder_in_crs,
        verb,
        inputs,
        {"edge_error": 100, **({} if verb == "bin" else {"fields": "n"}), **REQUIRED.get(verb, {})},
    )


@pytest.mark.parametrize(("verb", "inputs"), CASES_IN_CRS[:5])
def test_an_index_stands_for_its_input(folder, verb, inputs):
    assert_same(folder, verb, inputs, REQUIRED.get(verb, {}), geoarc.Index)


@pytest.mark.parametrize("crs", [4806, 4807])
def test_another_prime_meridian_gets_the_same_datum_shift(tmp_path, crs):
    """pyproj has its own version of PROJ, and versions differ here in the last bits."""
    paths = [write_inputs(tmp_path, crs) / "lanes.gpkg", tmp_path / "boxes.gpkg"]
    got, want = geoarc.intersect(*map(read_input, paths)), run_command("intersect", paths, {})
    assert len(got) == len(want) > 0
    assert geoarc.distance(got.lon, got.lat, want.lon.astype(float), want.lat.astype(float)).max() < 1e-6
