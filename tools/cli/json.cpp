// The only source that includes the JSON library, which is slow to compile.
#include "tools/cli/json.hpp"

#include <nlohmann/json.hpp>

#include "tools/cli/wording.hpp"
#include "variate/distributions/model/param_text.hpp"

namespace variate::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// A whole number keeps all its digits.
Json param_value(const ParamInfo& info, const Param& param) {
  if (info.range.kind == Range::Kind::choice) {
    return param.number() < 0 ? Json() : Json(sampling::param_text(info, param));
  }
  if (!param.is_number() || !std::isfinite(param.number())) {
    return nullptr;
  }
  return Json::parse(sampling::exact_text(param.number()));
}

std::string_view kind_name(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::gpu: return "gpu";
    case DeviceKind::cpu: return "cpu";
    default: return "interpreter";
  }
}

Json family_json(const Family& family) {
  const Description& description = family.description;
  Json params = Json::array();
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const ParamInfo& info = description.params[k];
    params.push_back({{"name", info.name},
                      {"default", param_value(info, family.defaults[k])},
                      {"range", info.range.text},
                      {"rank", info.rank},
                      {"meaning", info.meaning}});
    for (const std::string_view choice : info.range.choices) {
      params.back()["choices"].push_back(choice);
    }
  }
  Json dtypes = Json::array();
  for (const DType dtype : family.dtypes()) {
    dtypes.push_back(name_of(dtype));
  }
  return {{"name", description.name},
          {"summary", description.summary},
          {"parameters", params},
          {"dtypes", dtypes},
          {"default_dtype", name_of(family.default_dtype(default_engine()))},
          {"support", description.support},
          {"method", description.method},
          {"limits", description.limits}};
}

Json file_json(const FileArray& file) {
  const Shape& shape = file.array.shape();
  Json json = {{"path", file.path}, {"shape", std::vector<u64>(shape.begin(), shape.end())}};
  if (const std::optional<TextPlace>& place = file.place) {
    json["first_line"] = place->first_line;
    json["last_line"] = place->last_line;
    json["title_lines"] = place->title_lines;
    json["header_line"] = place->header_line == 0 ? Json() : Json(place->header_line);
    for (const auto& [number, name] : place->columns) {
      json["columns"].push_back({{"number", number}, {"name", name.empty() ? Json() : Json(name)}});
    }
  }
  return json;
}

}  // namespace

std::string bench_json(const Measurement& result) {
  const Request& request = result.request;
  const Description& description = request.distribution.family().description;
  Json params = Json::object();
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    params[description.params[k].name] =
        param_value(description.params[k], request.distribution.params()[k]);
  }
  Json files = Json::object();
  for (const auto& [param, file] : request.files) {
    files[param] = file_json(file);
  }
  return text_of({{"distribution", description.name},
                  {"parameters", params},
                  {"dtype", name_of(request.dtype)},
                  {"size", request.count},
                  {"engine", request.options.engine->name},
                  {"math", math_name(request.options.math)},
                  {"device", result.device.name},
                  {"device_description", result.device.description},
                  {"tuning",
                   {{"line_size", result.tuning.line_size},
                    {"values_per_thread", result.tuning.values_per_thread},
                    {"unroll", result.tuning.unroll},
                    {"workgroup_size", result.tuning.workgroup_size}}},
                  {"seconds", result.seconds},
                  {"values_per_second", result.values_per_second()},
                  {"bytes_per_second", result.bytes_per_second()},
                  {"plain_fill_bytes_per_second", result.plain_bytes_per_second()},
                  {"ratio_to_plain_fill", result.ratio_to_plain()},
                  {"files", files}});
}

std::string devices_json(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"name", device.name},
                    {"kind", kind_name(device.kind)},
                    {"description", device.description},
                    {"architecture", device.architecture},
                    {"software", device.is_software},
                    {"usable", device.problem.empty()},
                    {"problem", device.problem.empty() ? Json() : Json(device.problem)}});
  }
  return text_of(list);
}

std::string list_json(std::span<const Family* const> families) {
  Json distributions = Json::array();
  for (const Family* family : families) {
    distributions.push_back(family_json(*family));
  }
  Json engine_list = Json::array();
  for (const Engine* engine : engines()) {
    engine_list.push_back({{"name", engine->name},
                           {"summary", engine->summary},
                           {"word", name_of(engine->word)},
                           {"default", engine == &default_engine()}});
  }
  return text_of({{"distributions", distributions}, {"engines", engine_list}});
}

}  // namespace variate::cli
