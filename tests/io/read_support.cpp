#include "read_support.h"

#include <gdal_utils.h>

#include <array>
#include <charconv>

#include "io/src/gdal_session.h"

namespace geoarc::test {
namespace {

std::string shortest(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

}  // namespace

std::string outline(const io::Layer& layer) {
  Locator locate(layer.lines());
  std::string text;
  for (std::size_t vertex = 0; vertex < layer.vertices.size(); ++vertex) {
    const Place place = locate(static_cast<std::int64_t>(vertex));
    if (place.vertex > 0 || place.part > 0) {
      text += place.vertex > 0 ? ", " : " | ";
    } else {
      text += (vertex > 0 ? "; " : "") + std::to_string(layer.fids[place.feature]) + ": ";
    }
    text += shortest(layer.vertices[vertex].lon) + " " + shortest(layer.vertices[vertex].lat);
  }
  return text;
}

std::string refusal(const std::string& name, const io::ReadOptions& options) {
  try {
    io::read_layer(name, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "not refused";
}

std::string notices(const io::Layer& layer) {
  std::string text;
  for (const std::string& notice : layer.notices) text += notice + "\n";
  return text;
}

std::string geojson(const std::vector<std::string>& geometries, const std::string& members) {
  std::string text = R"({"type":"FeatureCollection",)" + members + R"("features":[)";
  for (std::size_t index = 0; index < geometries.size(); ++index) {
    const std::string number = std::to_string(index + 1);
    text.append(index > 0 ? "," : "").append(R"({"type":"Feature","properties":{"n":)").append(number);
    text.append(R"(,"name":"f)")
        .append(number)
        .append(R"("},"geometry":)")
        .append(geometries[index])
        .append("}");
  }
  return text + "]}";
}

std::string translate(const std::string& source, const std::string& target,
                      std::vector<std::string> arguments) {
  io::GdalSession session;
  const io::DatasetOwner input(GDALOpenEx(source.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  std::vector<char*> list;
  list.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) list.push_back(argument.data());
  list.push_back(nullptr);
  const io::Owner<GDALVectorTranslateOptions*, GDALVectorTranslateOptionsFree> options(
      GDALVectorTranslateOptionsNew(list.data(), nullptr));
  GDALDatasetH handle = input.get();
  const io::DatasetOwner output(
      GDALVectorTranslate(target.c_str(), nullptr, 1, &handle, options.get(), nullptr));
  session.check<OutputError>(target, output != nullptr);
  return target;
}

void write_virtual(const std::string& path, const std::string& bytes) {
  const io::Owner<VSILFILE*, VSIFCloseL> file(VSIFOpenL(path.c_str(), "wb"));
  if (!file || VSIFWriteL(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) throw OutputError(path);
}

}  // namespace geoarc::test
