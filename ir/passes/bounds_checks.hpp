#pragma once

#include <array>
#include <optional>
#include <utility>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// What a checked kernel leaves in its report: 0, or 1 plus the number of the first access that was
/// out of range, and then the two halves of its index.
using BoundsReport = std::array<u32, 3>;

struct CheckedProgram {
  /// Has one more parameter, the last: a buffer for the report, which must start as zeros.
  Program program;
  std::vector<Instruction> accesses;
};

/// Guards each access to a buffer or a shared array. One that is out of range is reported and
/// skipped, and yields 0. With `trusts_tensors`, the caller vouches that each tensor lies inside
/// its buffer, so that only its coordinates are tested.
CheckedProgram add_bounds_checks(const Program& program, bool trusts_tensors = false);

/// A u64 index beyond every buffer, from which `out_of_range` can tell the axis and the coordinate.
AnyValue outside_axis(std::size_t axis, AnyValue coordinate, SourceLine where);

/// Those two, if the index is one of `outside_axis`.
std::optional<std::pair<u64, i64>> axis_and_coordinate(u64 index);

/// The error for an access at `index` to a buffer or shared array of `size` elements.
KernelError out_of_range(const Program& program, const Instruction& access, u64 index, u64 size);

}  // namespace variate::ir
