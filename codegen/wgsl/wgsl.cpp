#include "variate/codegen/wgsl/wgsl.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/legalize/fence.hpp"
#include "variate/codegen/legalize/words.hpp"
#include "variate/codegen/wgsl/dialect.hpp"
#include "variate/codegen/wgsl/interface.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::codegen {
namespace {

/// WebGPU counts each array as a multiple of 16 bytes.
u64 shared_bytes(const ir::Program& program) {
  u64 bytes = 0;
  for (const ir::SharedArray& array : program.shared) {
    bytes += (u64{array.size} + 3) / 4 * 16;
  }
  return bytes;
}

void check_limits(const ir::Program& program, const WgslLimits& limits) {
  const auto check = [&](u64 needed, u64 limit, std::string_view what, std::string_view cure) {
    if (needed > limit) {
      throw InputError(fmt::format("the kernel {} needs {} {}, and WebGPU allows {}; {}",
                                   in_quotes(program.name()), needed, what, limit, cure));
    }
  };
  const u64 buffers = std::ranges::count_if(program.parameters, &ir::Parameter::is_buffer);
  check(program.workgroup_size, limits.workgroup_size, "invocations in a workgroup",
        "choose a smaller workgroup");
  check(shared_bytes(program), limits.shared_bytes,
        "bytes of shared memory, at 4 or more for each element", "use smaller tiles");
  check(buffers + (program.tables.empty() ? 0 : 1), limits.storage_buffers,
        "storage bindings for its buffers, their pages and its tables",
        "give it fewer or smaller buffers");
  check(4 * (program.parameters.size() - buffers + 1), limits.argument_bytes, "bytes of scalars",
        "pass them in a buffer");
}

}  // namespace

WgslModule print_wgsl(const ir::Program& program, const WgslOptions& options) {
  if (uses_f64(program)) {
    throw InputError(
        fmt::format("the kernel {} uses f64, which WebGPU does not have; use f32, or "
                    "another device",
                    in_quotes(program.name())));
  }
  const FloatFaults faults{.f32 = options.inexact, .special_values = true, .saturation = true};
  const WordProgram words = lower_to_words(legalize_floats(program, faults), options.placement);
  const ir::Program fenced = fence_floats(words.program);
  check_limits(fenced, options.limits);

  KernelSource source = wgsl::print(fenced);
  WgslModule result{.text = std::move(source.text),
                    .entry_point = std::move(source.entry_point),
                    .tables = wgsl::table_words(fenced)};
  for (std::size_t k = 0; k < words.sources.size(); ++k) {
    const ir::Parameter& parameter = words.program.parameters[k];
    if (parameter.is_buffer()) {
      result.buffers.push_back({words.sources[k], parameter.access != Access::read});
    } else {
      result.arguments.push_back(words.sources[k]);
    }
  }
  return result;
}

}  // namespace variate::codegen
