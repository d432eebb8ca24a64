#pragma once

#include "variate/ir/front/element.hpp"
#include "variate/ir/front/values.hpp"

namespace variate {

/// An array that the invocations of a workgroup share. It starts with unspecified contents.
template <Scalar T>
class Shared {
 public:
  Shared(std::string_view name, u32 size, SourceLine where = SourceLine::here())
      : array_(AnyArray::shared(name, dtype_of<T>(), size, where)) {}

  Element<T> operator[](const Index& index) const { return {array_, index}; }

  /// Loads or stores consecutive elements, which is fastest at a multiple of the line's size.
  Line<T> load_line(const Index& first, int size) const {
    return Line<T>(array_.load(first, size));
  }
  void store_line(const Index& first, const Line<T>& line) const {
    array_.store(first, line.any());
  }

 private:
  AnyArray array_;
};

/// Waits for the whole workgroup, which then sees all that it has stored. Every invocation must
/// reach it, so it cannot be in a branch or a loop that depends on the invocation.
void barrier(SourceLine where = SourceLine::here());

namespace ir {

/// Internal: room in the shared scratch arrays for `count` groups of values like these. Each use
/// must end with a barrier, so that the next cannot overwrite what some have yet to read.
class SharedValues {
 public:
  SharedValues(const Values& like, u32 count, SourceLine where);

  void store(Value<u32> slot, const Values& values) const;
  Values load(Value<u32> slot) const;

 private:
  struct Column {
    AnyArray array;
    u32 start;
    int width;
  };

  std::vector<Column> columns_;
};

// Internal: the untyped halves of the functions below.

Values reduce_workgroup(Values values, const Combine& combine, SourceLine where);
/// The second half of that, given the total of each full-width subgroup in its first lane.
Values reduce_subgroup_totals(const Values& totals, const Combine& combine, SourceLine where);
Values scan_workgroup(Values values, const Combine& combine, SourceLine where);
/// The values of the invocation before this one, or `first` for the first.
Values shift_workgroup(const Values& values, const Values& first, SourceLine where);

}  // namespace ir

// These contain barriers. A value may be a Value, a Line, an AnyValue, or a pair, tuple or array of
// them. `combine` must be associative, as far as rounding lets it. The order of combining depends
// on the workgroup's size alone, so floats give the same bits on every device.

/// Combines the values of the whole workgroup, and gives every invocation the result.
template <class T, class Function, class Result = ir::ValuesOf<T>>
  requires(!Scalar<T>)
Result workgroup_reduce(const T& value, const Function& combine,
                        SourceLine where = SourceLine::here()) {
  return ir::unflatten<Result>(
      ir::reduce_workgroup(ir::flatten(value, where), ir::erase_types<Result>(combine), where));
}

/// An inclusive scan, which combines the values of all invocations up to and including this one.
template <class T, class Function, class Result = ir::ValuesOf<T>>
  requires(!Scalar<T>)
Result workgroup_scan(const T& value, const Function& combine,
                      SourceLine where = SourceLine::here()) {
  return ir::unflatten<Result>(
      ir::scan_workgroup(ir::flatten(value, where), ir::erase_types<Result>(combine), where));
}

/// The same two for a named scalar type, as in `workgroup_reduce<u32>(1, std::plus())`.
template <Scalar T, class Function>
Value<T> workgroup_reduce(const Operand<T>& value, const Function& combine) {
  return workgroup_reduce(Value<T>(value), combine, value.where);
}
template <Scalar T, class Function>
Value<T> workgroup_scan(const Operand<T>& value, const Function& combine) {
  return workgroup_scan(Value<T>(value), combine, value.where);
}

/// The scan of the invocations before this one. The first invocation gets `first`.
template <class T, class Function, class Result = ir::ValuesOf<T>>
Result workgroup_exclusive_scan(const T& value, const std::type_identity_t<ir::ValuesOf<T>>& first,
                                const Function& combine, SourceLine where = SourceLine::here()) {
  const ir::Values inclusive = ir::flatten(workgroup_scan(value, combine, where));
  return ir::unflatten<Result>(ir::shift_workgroup(inclusive, ir::flatten(first), where));
}

}  // namespace variate
