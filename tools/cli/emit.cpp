#include "variate/runtime/emit.hpp"

#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/request.hpp"

namespace variate::cli {
namespace {

/// Whose default tuning the kernel gets.
DeviceKind kind_for(const Request& request, Target target) {
  if (request.device) {
    return open_device(request).info().kind;
  }
  return target == Target::llvm || target == Target::assembly ? DeviceKind::cpu : DeviceKind::gpu;
}

}  // namespace

void run_emit(const Arguments& arguments) {
  const Request request = make_request(arguments);
  if (!arguments.target) {
    throw InputError("emit needs a target, as in --target cuda; see 'variate emit --help'");
  }
  const Target target = parse_target(*arguments.target);
  const Destination destination = find_destination(arguments.output.value_or("-"));

  const Kernel kernel =
      fill_kernel(request.distribution, request.dtype, kind_for(request, target), request.options);
  const std::string source = emit(kernel, target, arguments.architecture.value_or(""));
  OutputFile file(destination);
  file.write(source);
  file.commit();
}

}  // namespace variate::cli
