#include "variate/distributions/fill/tune.hpp"

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/numbers.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/timed_request.hpp"
#include "tools/cli/wording.hpp"
#include "variate/distributions/model/param_text.hpp"

namespace variate::cli {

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
  const DeviceInfo device = timed.out.buffer().device().info();
  const Table table = {
      {"device", fmt::format("{} ({})", device.name, device.description)},
      {"default", row(result.usual, result.usual_seconds)},
      {"best", row(result.best, result.best_seconds)},
      {"gain", fmt::format("{:.3f} times as fast; tunings tried: {}",
                           result.usual_seconds / result.best_seconds, result.tunings_tried)}};
  print(fmt::format("{} {} values of {}\n{}", with_commas(request.count), name_of(request.dtype),
                    sampling::call_text(request.distribution), table_text(table, "  ")));
  tell(result.is_remembered
           ? "variate: such fills now use the best, until 'variate cache clear'\n"
           : "variate: the cache cannot be written, so pass the best tuning yourself\n");
}

}  // namespace variate::cli
