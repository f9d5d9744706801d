// geoarc._core: the engine and its exceptions. _core.pyi declares all that the module holds.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.h"
#include "geoarc/engine.h"
#include "geoarc/error.h"

namespace geoarc::python {
namespace {

template <class... Arguments>
void set_error(const char* name, const Arguments&... arguments) {
  const nb::object type = nb::module_::import_("geoarc._errors").attr(name);
  PyErr_SetObject(type.ptr(), type(arguments...).ptr());
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const CoordinateError& error) {
    const Place& place = error.place();
    set_error("CoordinateError", error.reason(), error.input(), place.feature, place.part, place.vertex);
  } catch (const InputError& error) {
    set_error("InputError", error.what());
  } catch (const UsageError& error) {
    set_error("UsageError", error.what());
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

void start_engine(Engine* engine, Device device, int threads, std::size_t memory_bytes) {
  const EngineOptions options{
      .device = device, .threads = threads, .memory_bytes = memory_bytes, .progress = signal_check()};
  without_gil([&] { new (engine) Engine(options); });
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

  nb::enum_<Device>(module, "Device")
      .value("auto", Device::kAuto)
      .value("cpu", Device::kCpu)
      .value("gpu", Device::kGpu);
  nb::class_<Engine>(module, "Engine")
      .def("__init__", start_engine)
      .def("trim", &Engine::trim, Released(), "Return idle pooled memory to the system.")
      .def(
          "last_device", [](const Engine& engine) { return engine.last_call().device_name; }, Released(),
          "What ran the last call, such as 'CPU, 8 threads, AVX2'.");

  bind_layers(module);
  bind_verbs(module);
}
