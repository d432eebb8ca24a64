#include "variate/ir/core/limits.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"

namespace variate::ir {
namespace {

struct Size {
  u64 operations = 0;
  u64 nesting = 0;
};

/// `callees` has the size of each function that the region may call.
Size measure(const Function& function, const Region& region, const std::vector<Size>& callees) {
  Size size;
  const auto add = [&](Size part) {
    // Capped, since calls within calls multiply.
    size.operations = std::min(size.operations + part.operations, max_operations + 1);
    size.nesting = std::max(size.nesting, part.nesting);
  };
  for (const ValueId id : region) {
    const Instruction& instruction = function[id];
    const Op op = instruction.op;
    if (op == Op::call) {
      add(callees[instruction.immediate]);
    } else if (!is_leaf(op) && op != Op::extract && op != Op::make_line) {
      add({1, 0});
    }
    for (const Region& nested : instruction.regions) {
      const Size inner = measure(function, nested, callees);
      add({inner.operations, inner.nesting + 1});
    }
  }
  return size;
}

Size measure(const Program& program, const Function& function, const Region& region) {
  std::vector<Size> callees;
  callees.reserve(program.functions.size());
  for (const Function& callee : program.functions) {
    callees.push_back(measure(callee, callee.body, callees));
  }
  return measure(function, region, callees);
}

}  // namespace

u64 count_operations(const Program& program, const Function& function, const Region& region) {
  return measure(program, function, region).operations;
}

void check_limits(const Program& program, SourceLine where) {
  const Size size = measure(program, program.kernel, program.kernel.body);
  if (size.operations > max_operations) {
    throw KernelError(where, fmt::format("{} has more than {} operations, with those of all its "
                                         "calls; unroll less, or use shorter lines",
                                         in_quotes(program.name()), max_operations));
  }
  if (size.nesting > max_nesting) {
    throw KernelError(where, fmt::format("{} nests branches and loops {} deep, with those of its "
                                         "calls, and {} is the limit; flatten it",
                                         in_quotes(program.name()), size.nesting, max_nesting));
  }
}

}  // namespace variate::ir
