// SciPy and pykdtree. They start from degrees in memory, as geoarc does.
#include "near.h"
#include "peers/python_peer.h"

namespace geoarc::bench {
namespace {

constexpr const char* kPrelude = R"(
radius = 6371008.8
def vectors(data):
    lon, lat = numpy.radians(numpy.frombuffer(data).reshape(-1, 2)).T
    return numpy.c_[numpy.cos(lat) * numpy.cos(lon), numpy.cos(lat) * numpy.sin(lon), numpy.sin(lat)]
def report(job):
    start = timeit.default_timer()
    rows, comparable = job()
    print(rows, comparable, timeit.default_timer() - start)
)";

// On a plane, an hour at a time. A vessel that is not under way is put far from all others.
constexpr const char* kEverySecond = R"(
from scipy.spatial import cKDTree
def job():
    degrees, times, offsets = numpy.frombuffer(arrays[0]).reshape(-1, 2), numpy.frombuffer(arrays[1]), numpy.frombuffer(arrays[2], numpy.int64)
    points = numpy.radians(degrees) * [numpy.cos(numpy.radians(degrees[:, 1].mean())), 1]
    count = offsets.size - 1
    met = numpy.zeros((count, count), bool)
    for hour in numpy.arange(times.min(), times.max(), 3600):
        seconds = hour + numpy.arange(3600)
        at = numpy.empty((seconds.size, count, 2))
        for vessel, (first, end) in enumerate(zip(offsets, offsets[1:])):
            for axis in range(2):
                away = 9 + vessel
                at[:, vessel, axis] = numpy.interp(seconds, times[first:end], points[first:end, axis], away, away)
        for moment in at:
            met[tuple(cKDTree(moment, balanced_tree=False).query_pairs(within / radius, output_type="ndarray").T)] = True
    return met.sum(), met.sum()
report(job)
)";

constexpr const char* kAllWithin = R"(
from scipy.spatial import cKDTree
def job():
    a, b = (cKDTree(vectors(data), balanced_tree=False) for data in arrays)
    rows = a.sparse_distance_matrix(b, 2 * numpy.sin(within / radius / 2), output_type="ndarray").size
    return rows, rows
report(job)
)";

constexpr const char* kNearest = R"(
from pykdtree.kdtree import KDTree
def job():
    chords, _ = KDTree(vectors(arrays[1])).query(vectors(arrays[0]), k=k)
    return chords.size, 2 * radius * numpy.arcsin(chords / 2).sum()
report(job)
)";

std::span<const std::byte> vertices_of(const Trial& trial, std::size_t input) {
  return std::as_bytes(std::span<const LonLat>(trial.inputs[input].vertices));
}

}  // namespace

Outcome encounters_with_scipy(Trial& trial, double within_m) {
  return run_in_python(
      trial, "within = " + std::to_string(within_m) + kPrelude + kEverySecond,
      {vertices_of(trial, 0), std::as_bytes(trial.times[0]), std::as_bytes(trial.inputs[0].part_offsets)});
}

Outcome points_within_with_scipy(Trial& trial, double within_m) {
  return run_in_python(trial, "within = " + std::to_string(within_m) + kPrelude + kAllWithin,
                       {vertices_of(trial, 0), vertices_of(trial, 1)});
}

Outcome nearest_with_pykdtree(Trial& trial, std::size_t k) {
  return run_in_python(trial, "k = " + std::to_string(k) + kPrelude + kNearest,
                       {vertices_of(trial, 0), vertices_of(trial, 1)});
}

}  // namespace geoarc::bench
