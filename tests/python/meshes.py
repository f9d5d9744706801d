"""Small meshes, written in each convention."""

import numpy as np
import xarray as xr


def cubed_sphere(side):
    """Its nodes' longitudes and latitudes, and for each cell the numbers of four nodes, counterclockwise."""
    steps = np.tan(np.pi / 4 * (2 * np.arange(side + 1) - side) / side)
    steps[[0, -1]] = -1, 1
    u, v = np.meshgrid(steps, steps)
    one = np.ones_like(u)
    faces = [(one, u, v), (-u, one, v), (-one, -u, v), (u, -one, v), (v, u, -one), (-v, u, one)]
    points = np.concatenate([corners_of(np.stack(face, -1)) for face in faces]).reshape(-1, 3) + 0.0
    points, nodes = np.unique(points, axis=0, return_inverse=True)
    x, y, z = points.T
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y))), nodes.reshape(-1, 4)


def corners_of(nodes):
    """From an array in rows and columns: four for each cell, row by row."""
    corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], 2)
    return corners.reshape(-1, 4, *nodes.shape[2:])


def centres_of(lons, lats):
    around = (np.cos(np.radians(lats)) * np.exp(1j * np.radians(lons))).sum(-1)
    return np.degrees(np.angle(around)), np.degrees(np.arctan2(np.sin(np.radians(lats)).sum(-1), abs(around)))


def scrip(lons, lats, dims=None):
    units = {"units": "degrees"}
    lon, lat = centres_of(lons, lats)
    return xr.Dataset(
        {
            "grid_dims": ("grid_rank", np.int32(dims or [len(lons)])),
            "grid_center_lon": ("grid_size", lon, units),
            "grid_center_lat": ("grid_size", lat, units),
            "grid_corner_lon": (("grid_size", "grid_corners"), lons, units),
            "grid_corner_lat": (("grid_size", "grid_corners"), lats, units),
            "grid_imask": ("grid_size", np.ones(len(lons), np.int32)),
        }
    )


def cf(lons, lats):
    lon, lat = centres_of(lons, lats)
    return xr.Dataset(
        {"lon_bnds": (("ncol", "nv"), lons), "lat_bnds": (("ncol", "nv"), lats)},
        {
            "lon": ("ncol", lon, {"units": "degrees_east", "bounds": "lon_bnds"}),
            "lat": ("ncol", lat, {"units": "degrees_north", "bounds": "lat_bnds"}),
        },
    )


def ugrid(lon, lat, nodes):
    """With all that the convention allows: nodes count from 1, and their table is padded and transposed."""
    topology = {
        "cf_role": "mesh_topology",
        "node_coordinates": "x y",
        "face_node_connectivity": "face_nodes",
        "face_dimension": "face",
    }
    table = np.vstack([nodes.T + 1, np.full(len(nodes), -9)]).astype(np.int32)
    return xr.Dataset(
        {
            "mesh": ((), np.int32(0), topology),
            "x": ("node", lon, {"units": "degrees_east"}),
            "y": ("node", lat, {"units": "degrees_north"}),
            "face_nodes": (("corner", "face"), table, {"start_index": 1, "_FillValue": np.int32(-9)}),
        }
    )


def mpas(lon, lat, nodes):
    return xr.Dataset(
        {
            "lonVertex": ("nVertices", np.radians(lon % 360)),
            "latVertex": ("nVertices", np.radians(lat)),
            "verticesOnCell": (("nCells", "maxEdges"), np.pad(nodes + 1, [(0, 0), (0, 2)]).astype(np.int32)),
            "nEdgesOnCell": ("nCells", np.full(len(nodes), 4, np.int32)),
        }
    )


def centres_only(side):
    """The cells of grid:SIDE."""
    return xr.Dataset(
        coords={
            "lat": ("lat", np.arange(-90 + side / 2, 90, side), {"units": "degrees_north"}),
            "lon": ("lon", np.arange(-180 + side / 2, 180, side), {"units": "degrees_east"}),
        }
    )


def boxes_as_scrip(side):
    """Likewise."""
    lon, lat = np.meshgrid(np.arange(-180.0, 181, side), np.arange(-90.0, 91, side))
    return scrip(corners_of(lon), corners_of(lat), [360 // side, 180 // side])
