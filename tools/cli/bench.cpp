#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/measurement.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/plain_fill.hpp"
#include "tools/cli/timing.hpp"
#include "tools/cli/wording.hpp"

namespace variate::cli {
namespace {

constexpr double seconds_each = 0.2;

/// Well beyond the caches of a real device.
u64 default_bytes(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::gpu: return u64{1} << 30;
    case DeviceKind::cpu: return u64{1} << 28;
    default: return u64{1} << 14;
  }
}

Measurement measure(const Request& request, const Device& device) {
  const Tuning tuning =
      fill_tuning(request.distribution, request.dtype, device.info().kind, request.options);
  const AnyBuffer out = device.empty(request.dtype, request.count);
  std::vector<Trial> trials = {
      timed_on(device, [&] { fill(out, request.distribution, request.key, request.options); })};
  for (const auto& plain_fill : plain_fills(out)) {
    trials.push_back(timed_on(device, plain_fill));
  }
  const std::vector<double> seconds = interleaved_medians(trials, seconds_each);
  return {request, device.info(), tuning, seconds.front(),
          std::ranges::min(std::span(seconds).subspan(1))};
}

std::string report(const Measurement& result) {
  const Request& request = result.request;
  const Tuning& tuning = result.tuning;
  const Table table = {
      {"device", fmt::format("{} ({})", result.device.name, result.device.description)},
      {"engine", fmt::format("{}, with {} math", request.options.engine->name,
                             math_name(request.options.math))},
      {"tuning",
       fmt::format("--line-size {} --values-per-thread {} --unroll {} --workgroup-size {}",
                   tuning.line_size, tuning.values_per_thread, tuning.unroll,
                   tuning.workgroup_size)},
      {"speed", fmt::format("{}, {}/s, {} a fill", rate_text(result.values_per_second()),
                            bytes_text(result.bytes_per_second()), seconds_text(result.seconds))},
      {"plain fill", bytes_text(result.plain_bytes_per_second()) + "/s"},
      {"ratio", fmt::format("{:.3f} of a plain fill's speed", result.ratio_to_plain())}};
  return fmt::format("{} {} values of {}\n{}", with_commas(request.count), name_of(request.dtype),
                     describe(request.distribution), table_text(table, "  "));
}

}  // namespace

void run_bench(const Arguments& arguments) {
  Request request = make_request(arguments);
  if (request.count == 0) {
    throw InputError("a fill of no values has no speed; give a --size of 1 or more");
  }
  const Device device = open_device(request);
  if (!arguments.size) {
    const u64 count = default_bytes(device.info().kind) / size_of(request.dtype);
    set_extent(request, {count}, request.options.first);
  }
  const Measurement result = measure(request, device);
  print(arguments.json ? bench_json(result) : report(result));
}

}  // namespace variate::cli
