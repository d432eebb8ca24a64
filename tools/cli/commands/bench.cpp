// The commands `bench` and `tune`.

#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/commands/timing.hpp"
#include "tools/cli/input/numbers.hpp"
#include "tools/cli/input/request.hpp"
#include "tools/cli/output/json.hpp"
#include "tools/cli/output/output_file.hpp"
#include "tools/cli/output/wording.hpp"
#include "variate/distributions/export/catalogue_json.hpp"
#include "variate/distributions/fill/tune.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/model/param_text.hpp"

namespace variate::cli {
namespace {

/// A fill that is to be timed, and its output.
struct TimedRequest {
  Request request;
  AnyTensor out;
};

u64 default_bytes(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::gpu: return u64{1} << 30;
    case DeviceKind::cpu: return u64{1} << 28;
    case DeviceKind::interpreter: break;
  }
  return u64{1} << 14;
}

/// Adds a first axis to the parameters' shape, long enough to give the default amount of work.
Shape default_size(const Request& request, DeviceKind kind) {
  const Distribution& distribution = request.distribution;
  const Sample sample = distribution.family().description.sample;
  const Shape batch = batch_shape(distribution);
  u64 entries = sample == Sample::scalar ? 1 : vector_length(distribution);
  if (std::ranges::count(distribution.family().description.params, 2, &ParamInfo::rank) > 0) {
    entries *= entries;
  }
  const std::optional<u64> width = point_width(distribution);
  entries *= width.value_or(1);
  const u64 work = std::max<u64>(element_count(batch), 1) * entries * size_of(request.dtype);
  Shape size = {std::max<u64>(default_bytes(kind) / work, 1)};
  for (const u64 length : batch) {
    size.push_back(length);
  }
  if (sample == Sample::ordering || width) {
    size.push_back(width.value_or(1));
  }
  return size;
}

/// Without a size among the arguments, it takes one well beyond the device's caches.
TimedRequest make_timed_request(const Arguments& arguments) {
  Request request = make_request(arguments);
  if (request.count == 0) {
    throw InputError("a fill of no values has no speed; give a --size of 1 or more");
  }
  const Device device = open_device(request);
  if (!arguments.size) {
    set_extent(request, default_size(request, device.info().kind),
               request.options.first / request.options.dimensions);
  }
  return {request, AnyTensor(device.empty(request.dtype, request.count), request.shape)};
}

/// What `variate bench` found.
struct Measurement {
  Request request;
  DeviceInfo device;
  Tuning tuning;
  /// Medians, for one fill.
  double seconds;
  double plain_seconds;

  double values_per_second() const { return static_cast<double>(request.count) / seconds; }
  double bytes_per_second() const { return static_cast<double>(request.size_bytes()) / seconds; }
  double plain_bytes_per_second() const { return bytes_per_second() / ratio_to_plain(); }
  double ratio_to_plain() const { return plain_seconds / seconds; }
};

constexpr double seconds_each = 0.2;

Measurement measure(const Request& request, const AnyTensor& out) {
  const Device device = out.buffer().device();
  const Tuning tuning = PreparedFill(out, request.distribution, request.options).tuning();
  std::vector<Trial> trials = {
      timed_on(device, [&] { fill(out, request.distribution, request.key, request.options); })};
  for (const auto& plain_fill : plain_fills(out.buffer())) {
    trials.push_back(timed_on(device, plain_fill));
  }
  const std::vector<double> seconds = interleaved_medians(trials, seconds_each);
  return {request, device.info(), tuning, seconds.front(),
          std::ranges::min(std::span(seconds).subspan(1))};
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

std::string bench_json(const Measurement& result) {
  const Request& request = result.request;
  const Description& description = request.distribution.family().description;
  Json params = Json::object();
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    params[description.params[k].name] =
        Json::parse(sampling::param_json(description.params[k], request.distribution.params()[k]));
  }
  Json files = Json::object();
  for (const auto& [param, file] : request.files) {
    files[param] = file_json(file);
  }
  return json_text({{"distribution", description.name},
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

std::string report_text(const Request& request, const DeviceInfo& device, Table table) {
  table.insert(table.begin(), {"device", device_text(device)});
  return fmt::format("{} {} values of {}\n{}", with_commas(request.count), name_of(request.dtype),
                     sampling::call_text(request.distribution), table_text(table, "  "));
}

std::string bench_text(const Measurement& result) {
  const Request& request = result.request;
  const Table table = {
      {"engine", fmt::format("{}, with {} math", request.options.engine->name,
                             math_name(request.options.math))},
      {"tuning", tuning_text(result.tuning)},
      {"speed", fmt::format("{}, {}/s, {} a fill", rate_text(result.values_per_second()),
                            bytes_text(result.bytes_per_second()), seconds_text(result.seconds))},
      {"plain fill", bytes_text(result.plain_bytes_per_second()) + "/s"},
      {"ratio", fmt::format("{:.3f} of a plain fill's speed", result.ratio_to_plain())}};
  return report_text(request, result.device, table);
}

}  // namespace

void run_bench(const Arguments& arguments) {
  const TimedRequest timed = make_timed_request(arguments);
  const Measurement result = measure(timed.request, timed.out);
  print(arguments.json ? bench_json(result) : bench_text(result));
}

void run_tune(const Arguments& arguments) {
  const auto seconds =
      static_cast<double>(parse_number("--seconds", arguments.seconds.value_or("10")));
  if (!(seconds >= 0)) {
    throw InputError(fmt::format("--seconds must be 0 or more, not {}", seconds));
  }
  const TimedRequest timed = make_timed_request(arguments);
  const Request& request = timed.request;
  const TuneResult result = tune(timed.out, request.distribution, request.options, seconds);

  const auto row = [&](const Tuning& tuning, double time) {
    return fmt::format("{}: {}", tuning_text(tuning),
                       rate_text(static_cast<double>(request.count) / time));
  };
  const Table table = {
      {"default", row(result.usual, result.usual_seconds)},
      {"best", row(result.best, result.best_seconds)},
      {"gain", fmt::format("{:.3f} times as fast; tunings tried: {}",
                           result.usual_seconds / result.best_seconds, result.tunings_tried)}};
  print(report_text(request, timed.out.buffer().device().info(), table));
  tell(result.is_remembered
           ? "variate: such fills now use the best, until 'variate cache clear'\n"
           : "variate: the cache cannot be written, so pass the best tuning yourself\n");
}

}  // namespace variate::cli
