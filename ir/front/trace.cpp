#include "variate/ir/front/trace.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/core/limits.hpp"
#include "variate/ir/passes/unroll_phases.hpp"

namespace variate::ir {

std::shared_ptr<const Program> trace(const KernelHeader& header,
                                     const std::function<void()>& body) {
  const Extent shape = header.workgroup_size;
  const u64 size = shape.x * shape.y * shape.z;
  if (size < 1 || std::max({size, shape.x, shape.y, shape.z}) > max_workgroup_size) {
    throw KernelError(
        header.where,
        fmt::format("a workgroup cannot have {} x {} x {} invocations; choose 1 to {} in all",
                    shape.x, shape.y, shape.z, max_workgroup_size));
  }
  Builder builder({.notes = header.notes,
                   .workgroup_size = static_cast<int>(size),
                   .workgroup_shape = shape,
                   .math = header.math,
                   .specializes = header.specializes,
                   .resident_workgroups = header.resident_workgroups,
                   .kernel = {.name = header.name}});
  builder.add_block(Block::kernel, body);
  if (!header.allows_markers) {
    builder.report_errors(header.where);
  }
  auto program = std::make_shared<const Program>(unroll_phases(builder.finish()));
  check_limits(*program, header.where);
  return program;
}

}  // namespace variate::ir
