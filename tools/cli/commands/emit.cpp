#include <fmt/core.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/input/request.hpp"
#include "tools/cli/output/output_file.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/runtime/inspect/inspect.hpp"

namespace variate::cli {
namespace {

/// Only the kind of `--device` matters, so a cached result of `tune` does not change the source.
Kernel kernel_for(const Request& request, Target target) {
  if (request.device) {
    return fill_kernel(request.distribution, request.dtype, open_device(request).info().kind,
                       request.options);
  }
  return fill_kernel(
      request.distribution, request.dtype, device_kind_of(target),
      options_for_target(request.distribution, request.dtype, target, request.options));
}

std::string stats_text(const KernelStats& stats) {
  return fmt::format(
      "compiler      {}\narchitecture  {}\nregisters     {}\nspills        {} bytes\n"
      "code          {} bytes\n",
      stats.compiler, stats.architecture, stats.registers, stats.spill_bytes, stats.code_bytes);
}

std::string text_for(const Arguments& arguments, const Kernel& kernel, Target target) {
  const std::string architecture = arguments.architecture.value_or("");
  if (arguments.stats) {
    return stats_text(kernel_stats(kernel, target, architecture));
  }
  return arguments.line_info ? emit_with_line_info(kernel, target, architecture)
                             : emit(kernel, target, architecture);
}

}  // namespace

void run_emit(const Arguments& arguments) {
  const Request request = make_request(arguments);
  if (!arguments.target) {
    throw InputError("emit needs a target, as in --target cuda; see 'variate emit --help'");
  }
  if (arguments.stats && arguments.line_info) {
    throw InputError("--stats prints no source for --line-info to go in; keep one");
  }
  const Target target = parse_target(*arguments.target);
  const Destination destination = find_destination(arguments.output.value_or("-"));

  write_file(destination, text_for(arguments, kernel_for(request, target), target));
}

}  // namespace variate::cli
