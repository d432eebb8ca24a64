#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/measurement.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/plain_fill.hpp"
#include "tools/cli/timed_request.hpp"
#include "tools/cli/timing.hpp"
#include "tools/cli/wording.hpp"
#include "variate/distributions/model/param_text.hpp"

namespace variate::cli {
namespace {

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

std::string report(const Measurement& result) {
  const Request& request = result.request;
  const Table table = {
      {"device", fmt::format("{} ({})", result.device.name, result.device.description)},
      {"engine", fmt::format("{}, with {} math", request.options.engine->name,
                             math_name(request.options.math))},
      {"tuning", tuning_text(result.tuning)},
      {"speed", fmt::format("{}, {}/s, {} a fill", rate_text(result.values_per_second()),
                            bytes_text(result.bytes_per_second()), seconds_text(result.seconds))},
      {"plain fill", bytes_text(result.plain_bytes_per_second()) + "/s"},
      {"ratio", fmt::format("{:.3f} of a plain fill's speed", result.ratio_to_plain())}};
  return fmt::format("{} {} values of {}\n{}", with_commas(request.count), name_of(request.dtype),
                     sampling::call_text(request.distribution), table_text(table, "  "));
}

}  // namespace

void run_bench(const Arguments& arguments) {
  const TimedRequest timed = make_timed_request(arguments);
  const Measurement result = measure(timed.request, timed.out);
  print(arguments.json ? bench_json(result) : report(result));
}

}  // namespace variate::cli
