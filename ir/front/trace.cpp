#include "variate/ir/front/trace.hpp"

#include <fmt/core.h>

#include "variate/ir/builder.hpp"

namespace variate::ir {

std::shared_ptr<const Program> trace(const KernelHeader& header,
                                     const std::function<void()>& body) {
  if (header.workgroup_size < 1 || header.workgroup_size > max_workgroup_size) {
    throw KernelError(header.where,
                      fmt::format("a workgroup cannot have {} invocations; choose 1 to {}",
                                  header.workgroup_size, max_workgroup_size));
  }
  Builder builder({.notes = header.notes,
                   .workgroup_size = header.workgroup_size,
                   .math = header.math,
                   .kernel = {.name = header.name}});
  body();
  return std::make_shared<const Program>(builder.finish());
}

}  // namespace variate::ir
