// geoarc._core: the engine and its exceptions. _core.pyi declares all that the module holds.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "apps/python/src/calls.h"
#include "engine/src/verbs/common/quantities.h"
#include "geoarc/batch.h"
#include "geoarc/engine.h"
#include "geoarc/error.h"

namespace geoarc::python {
namespace {

template <class... Arguments>
void set_error(const char* name, const Arguments&... arguments) {
  const nb::object type = nb::module_::import_("geoarc._errors").attr(name);
  PyErr_SetObject(type.ptr(), type(arguments...).ptr());
}

nb::object respelt(const std::string& message) {
  return nb::module_::import_("geoarc._errors").attr("respelt")(message);
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const CoordinateError& error) {
    const Place& place = error.place();
    set_error("CoordinateError", error.reason(), error.input(), place.feature, place.part, place.vertex);
  } catch (const io::FeatureError& error) {
    const Place& place = error.place;
    const nb::object row = error.track.empty() ? nb::cast(place.feature) : nb::cast(error.track);
    set_error("CoordinateError", respelt(error.reason), error.layer == "second input" ? 1 : 0, row,
              place.part, place.vertex);
  } catch (const InputError& error) {
    set_error("InputError", respelt(error.what()));
  } catch (const UsageError& error) {
    set_error("UsageError", respelt(error.what()));
  } catch (const DeviceError& error) {
    set_error("DeviceError", error.what());
  } catch (const Error& error) {
    set_error("Error", error.what());
  }
}

// Python handles signals on its main thread alone, so the others need not wait for the GIL.
std::function<void(double)> signal_check() {
  const auto main_thread =
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  return [main_thread](double /*fraction*/) {
    if (PyThread_get_thread_ident() != main_thread) return;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
}

void start_engine(Engine* engine, const std::string& device, int threads, std::size_t memory_bytes) {
  const EngineOptions options{.device = static_cast<Device>(verbs::parse_choice(device, "auto|cpu|gpu")),
                              .threads = threads,
                              .memory_bytes = memory_bytes,
                              .progress = signal_check()};
  without_gil([&] { new (engine) Engine(options); });
}

template <void (*kQuery)(Engine&, View<const LonLat>, View<const LonLat>, View<double>, const Sphere&)>
nb::object for_pairs(Engine& engine, const Coordinates& from, const Coordinates& to,
                     std::optional<double> radius_m, const std::string& ellipsoid, bool radians) {
  if (radius_m && !ellipsoid.empty()) throw UsageError("give either --radius or --ellipsoid");
  const Ellipsoid surface =
      ellipsoid.empty() ? Ellipsoid{radius_m.value_or(kEarthRadiusM)} : verbs::parse_ellipsoid(ellipsoid);
  const auto view = [](const Coordinates& array) {
    return View<const LonLat>(reinterpret_cast<const LonLat*>(array.data()), array.shape(0));
  };
  return to_numpy(without_gil([&] {
    Column<double> answers = engine.allocate<double>(from.shape(0));
    kQuery(engine, view(from), view(to), {answers.data(), answers.size()},
           surface.in(radians ? AngleUnit::kRadians : AngleUnit::kDegrees));
    return answers;
  }));
}

}  // namespace
}  // namespace geoarc::python

NB_MODULE(_core, module) {
  using namespace geoarc;
  using namespace geoarc::python;
  using Released = nb::call_guard<nb::gil_scoped_release>;

  nb::set_leak_warnings(false);  // The default engine lives as long as the process.
  nb::register_exception_translator(translate);

  module.attr("VERSION") = version();
  module.attr("EARTH_RADIUS") = kEarthRadiusM;
  module.def("built_with_cuda", built_with_cuda, "Whether this build can use a GPU.");
  module.def("find_gpu", find_gpu, Released(), "The name of the GPU that an engine would use, or None.");

  nb::class_<Engine>(module, "Engine")
      .def("__init__", start_engine)
      .def("trim", &Engine::trim, Released(), "Return idle pooled memory to the system.")
      .def(
          "last_device", [](const Engine& engine) { return engine.last_call().device_name; }, Released(),
          "What ran the last call, such as 'CPU, 8 threads, AVX2'.");

  module.def("distance", for_pairs<distance>);
  module.def("azimuth", for_pairs<azimuth>);
  bind_sources(module);
  bind_results(module);
  bind_calls(module);
}
