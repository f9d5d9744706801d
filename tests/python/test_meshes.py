"""Meshes in each convention, from files and from xarray, and the weights between them."""

import io
import math
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import geoarc
import geopandas
import meshes
import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr

COMMAND = os.environ.get("GEOARC_COMMAND")
needs_command = pytest.mark.skipif(not COMMAND, reason="GEOARC_COMMAND does not name the command")

LON, LAT, NODES = meshes.cubed_sphere(6)
CUBE = meshes.cf(LON[NODES], LAT[NODES])
CONVENTIONS = {
    "cf": CUBE,
    "clockwise": meshes.cf(LON[NODES[:, ::-1]], LAT[NODES[:, ::-1]]),
    "scrip": meshes.scrip(LON[NODES], LAT[NODES]),
    "ugrid": meshes.ugrid(LON, LAT, NODES),
    "mpas": meshes.mpas(LON, LAT, NODES),
}


def saved(dataset, path, format="NETCDF4"):
    dataset.to_netcdf(path, format=format)
    return path


def run(*words):
    return subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True, check=False)


def table(*words):
    done = run(*words)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout), dtype=str).astype(float)  # Old pandas misrounds.


def worst_cover(fids, shares):
    return max(abs(math.fsum([-1, *own])) for _, own in pd.Series(shares).groupby(fids))


@needs_command
@pytest.mark.parametrize("name", CONVENTIONS)
@pytest.mark.parametrize("format", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_each_convention_gives_the_same_cells_everywhere(tmp_path, name, format):
    path = saved(CONVENTIONS[name], tmp_path / "mesh.nc", format)
    want = table("overlay", path, "grid:20", "--no-geometry")
    assert worst_cover(want.a_fid, want.a_share) < 1e-15 and worst_cover(want.b_fid, want.b_share) < 1e-15
    for mesh in (path, str(path), CONVENTIONS[name], xr.load_dataset(path)):
        got = geoarc.overlay(mesh, "grid:20")
        assert {column: list(got[column]) for column in got} == want.to_dict("list")
    rounding = 1e-14 if name == "mpas" else 0  # Of degrees to radians and back.
    np.testing.assert_allclose(geoarc.area(path)["area"], geoarc.area(CUBE)["area"], rtol=rounding)


@pytest.mark.parametrize(
    "grid", [meshes.centres_only(30), meshes.boxes_as_scrip(30), "grid:30"], ids=["cf", "scrip", "name"]
)
def test_a_grids_parallels_are_true_ones(grid):
    heights = [
        0.5 / (2 + 3**0.5),
        1 / (1 + 3**0.5),
        0.5,
    ]  # In closed form, since numpy's sines vary by machine.
    bands = np.array(heights + heights[::-1]) * np.pi / 6
    np.testing.assert_allclose(geoarc.area(grid, radius=1)["area"], bands.repeat(12), rtol=1e-15)
    assert (geoarc.weights(CUBE, grid) != geoarc.weights(CUBE, "grid:30")).nnz == 0


def test_edges_half_way_get_a_notice():
    with pytest.warns(geoarc.Notice, match="half-way"):
        geoarc.area(meshes.centres_only(30))


def test_threads_may_read_files_at_once(tmp_path):
    path = saved(CUBE, tmp_path / "mesh.nc")
    with ThreadPoolExecutor(4) as pool:
        totals = set(pool.map(lambda _: geoarc.area(path, total=True, radius=1)["area"].item(), range(40)))
    assert totals == {4 * np.pi}


def test_idle_cells_take_no_part():
    cells = np.vstack([NODES, NODES[5, ::-1], NODES[7, [0, 1, 1, 0]]])
    mesh = meshes.scrip(LON[cells], LAT[cells])
    mesh["grid_imask"][2] = 0
    with pytest.warns(geoarc.Notice) as notices:
        assert list(geoarc.area(mesh)["fid"]) == [0, 1, *range(3, len(NODES))]
    assert [str(notice.message).count("left out 1 cell") for notice in notices] == [1, 1, 1]

    onto = geoarc.weights("grid:20", mesh).toarray()
    assert (onto[5] == onto[-2]).all() and onto[5].any() and not onto[[2, -1]].any()

    mesh["depth"] = ("grid_size", np.where(np.arange(len(cells)) == 5, np.nan, 1))
    assert list(geoarc.area(mesh)["fid"]) == [0, 1, 3, 4, *range(6, len(NODES) + 1)]


def test_weights_can_be_for_the_covered_part():
    half = geopandas.GeoSeries([shapely.box(0, 0, 15, 30)], crs=4326)
    cell = 3 * 12 + 6
    assert geoarc.weights(half, "grid:30").toarray()[:, 0].tolist() == [0.5 * (i == cell) for i in range(72)]
    assert geoarc.weights(half, "grid:30", normalize="fracarea").toarray()[cell, 0] == 1


def test_totals_leave_out_missing_values():
    grid = meshes.centres_only(30)
    values = np.zeros((6, 12))
    values[3, 6:9] = 2, 8, np.nan
    box = geopandas.GeoSeries([shapely.box(15, 0, 90, 30)], ["tropic"], crs=4326)
    for data in (
        xr.DataArray(values, grid.coords, name="rain"),
        grid.assign(rain=(("lon", "lat"), values.T)),
    ):
        totals = geoarc.overlay(data, box, total=True, value="rain")
        assert totals.loc["tropic", ["b_share", "mean", "sum"]].tolist() == pytest.approx(
            [1, 6, 9], rel=1e-15
        )


def test_means_for_every_time_on_a_grid_as_reanalyses_have_it():
    """Its rows run southwards from a centre on the pole, and its first column lies across the meridian 0."""
    axes = {"time": [0, 1], "lat": np.arange(90.0, -91, -30), "lon": np.arange(0.0, 360, 30)}
    rain = xr.DataArray(np.arange(168.0).reshape(2, 7, 12), axes, name="rain").to_dataset()
    countries = geopandas.GeoSeries(shapely.box([-30, 0], [20, 80], [10, 15], [40, 90]), crs=4326)
    weights = geoarc.weights(rain, countries, normalize="fracarea")
    means = weights @ rain["rain"].stack(cell=["lat", "lon"]).T.values
    first = (15 * 35 + 25 * 24) / 40
    np.testing.assert_allclose(means, [[first, first + 84], [0, 84]], rtol=1e-15)
    with pytest.raises(geoarc.InputError, match="'rain' has 2 values for each cell"):
        geoarc.overlay(rain, countries, total=True, value="rain")


@pytest.mark.parametrize("mesh", [CUBE, "grid:30"], ids=["cube", "grid"])
def test_other_verbs_take_a_mesh(routes, mesh):
    total = geoarc.length(routes, total=True)["length"].item()
    assert geoarc.clip(routes, mesh)["length"].sum() == pytest.approx(total, rel=1e-12)
    assert geoarc.nearest([(10.0, 10.0)], mesh)["distance"].tolist() == [0]
    assert (geoarc.weights(CUBE, geoarc.Index(mesh)) != geoarc.weights(CUBE, mesh)).nnz == 0


def test_pieces_are_valid_and_have_their_areas(coast):
    for other in (CUBE, "grid:30"):
        pieces = geoarc.overlay(coast, other, edge_error=1000)
        assert pieces.is_valid.all() and not pieces.is_empty.any()
        drawn = geoarc.area(pieces, edges="linear", edge_error=100)["area"]
        assert (abs(drawn - pieces["area"]) <= 1100 * geoarc.length(pieces, edges="linear")["length"]).all()


def out_of_range():
    mesh = CONVENTIONS["ugrid"].copy(deep=True)
    del mesh["face_nodes"].attrs["start_index"]
    return mesh


FAULTS = {
    "'lon' has the bounds 'lon_bnds', which are not there.*grid file": CUBE.drop_vars("lon_bnds"),
    "'face_nodes' gives cell .* the node 218, .*start_index": out_of_range(),
    "lacks the variable 'nEdgesOnCell'": CONVENTIONS["mpas"].drop_vars("nEdgesOnCell"),
    "'lat' has no bounds, so it must have at least two values, in order": meshes.centres_only(30).isel(
        lat=[0, 2, 1]
    ),
    "has no mesh": xr.Dataset({"rain": ("day", [1.0])}),
}


@needs_command
@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_alike_by_both(tmp_path, message):
    path = saved(FAULTS[message], tmp_path / "mesh.nc")
    with pytest.raises(geoarc.InputError, match=message) as error:
        geoarc.area(path)
    assert str(error.value).split(": ", 1)[1] in run("area", path).stderr


@needs_command
@pytest.mark.parametrize("format", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_a_cut_file_is_refused(tmp_path, format):
    path = saved(CONVENTIONS["scrip"], tmp_path / "mesh.nc", format)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(geoarc.InputError, match="cut short"):
        geoarc.area(path)
    assert "cut short" in run("area", path).stderr


@pytest.fixture
def regridding(tmp_path):
    """In the folder: a field on the cube in data.nc, and two grids. Also the field on the second, by us."""
    field = 2 + np.random.default_rng(1).uniform(size=len(NODES))
    saved(CUBE.assign(field=("ncol", field)), tmp_path / "data.nc", "NETCDF3_CLASSIC")
    saved(CONVENTIONS["scrip"], tmp_path / "cube.nc", "NETCDF3_CLASSIC")
    lon, lat, nodes = meshes.cubed_sphere(5)
    saved(meshes.scrip(lon[nodes] + 10, lat[nodes]), tmp_path / "turned.nc", "NETCDF3_CLASSIC")
    saved(meshes.boxes_as_scrip(10), tmp_path / "boxes.nc", "NETCDF3_CLASSIC")

    def regrid(command):
        """Gives the field that a command line writes to out.nc."""
        if not shutil.which(command.split()[0]):
            pytest.skip(f"{command.split()[0]} is not installed")
        (tmp_path / "out.nc").unlink(missing_ok=True)
        subprocess.run(command.split(), cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)
        if "out.nc" not in command:
            return None
        return xr.load_dataset(tmp_path / "out.nc", drop_variables=["lon", "lat"])["field"].values.ravel()

    return field, regrid


@needs_command
@pytest.mark.parametrize("target", ["turned.nc", "boxes.nc"])
def test_cdo_applies_the_weights(tmp_path, regridding, target):
    field, regrid = regridding
    assert (
        run(
            "overlay",
            tmp_path / "data.nc",
            tmp_path / target,
            "--lco",
            "CONVENTION=SCRIP",
            "-o",
            tmp_path / "map.nc",
        ).returncode
        == 0
    )
    ours = regrid(f"cdo -s --pedantic remap,{target},map.nc data.nc out.nc")
    np.testing.assert_allclose(ours, geoarc.weights(CUBE, tmp_path / target) @ field, rtol=1e-15)
    np.testing.assert_allclose(ours, regrid(f"cdo -s remapcon,{target} data.nc out.nc"), rtol=1e-11)


@needs_command
def test_cdo_takes_weights_for_a_field_with_gaps(tmp_path, regridding):
    field, regrid = regridding
    gappy = CUBE.assign(field=("ncol", np.where(field < 2.3, np.nan, field), {}, {"_FillValue": -9.0}))
    options = ["--a-where", "field IS NOT NULL", "--lco", "CONVENTION=SCRIP", "-o", tmp_path / "map.nc"]
    path = saved(gappy, tmp_path / "data.nc", "NETCDF3_CLASSIC")
    assert run("overlay", path, tmp_path / "turned.nc", *options).returncode == 0
    ours = regrid("cdo -s --pedantic remap,turned.nc,map.nc data.nc out.nc")  # Else it makes its own.
    np.testing.assert_allclose(ours, regrid("cdo -s remapcon,turned.nc data.nc out.nc"), rtol=1e-11)


@needs_command
@pytest.mark.parametrize("target", ["turned.nc", "boxes.nc"])
def test_ncremap_applies_the_weights(tmp_path, regridding, target):
    field, regrid = regridding
    assert run("overlay", tmp_path / "cube.nc", tmp_path / target, "-o", tmp_path / "map.nc").returncode == 0
    ours = regrid("ncremap -m map.nc data.nc out.nc")
    np.testing.assert_allclose(ours, geoarc.weights(CUBE, tmp_path / target) @ field, rtol=1e-15)
    regrid(f"ncremap -a nco -s cube.nc -g {target} -m own.nc")
    own = xr.load_dataset(tmp_path / "own.nc")
    is_whole = abs(np.bincount(own["row"] - 1, own["S"], len(ours)) - 1) < 1e-9  # NCO misses some overlaps.
    assert is_whole.mean() > 0.8
    theirs = regrid("ncremap -m own.nc data.nc out.nc")
    error = 1e-11 if target == "turned.nc" else 1e-2  # It takes a grid's parallels for arcs.
    np.testing.assert_allclose(ours[is_whole], theirs[is_whole], rtol=error)
