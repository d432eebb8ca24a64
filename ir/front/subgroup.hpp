#pragma once

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/values.hpp"

namespace variate {

namespace ir {

// Internal: the untyped halves of Subgroup's members. The workgroup need not be a multiple of the
// width, and then the value of a missing lane is unspecified.

Values shuffle(int width, const Values& values, Value<u32> lane, SourceLine where);
/// Combines, in their order, the values of each two lanes that differ in the bit `distance`.
Values combine_with_partner(const Values& own, const Values& partners, int distance,
                            const Combine& combine);
Values reduce_subgroup(int width, Values values, const Combine& combine, SourceLine where);
Values scan_subgroup(int width, Values values, const Combine& combine, SourceLine where);

}  // namespace ir

/// Divides the workgroup into groups of consecutive invocations, called lanes, which exchange
/// values without shared memory. The width is yours to choose, so results are the same on a warp,
/// on a wavefront and in SIMD registers. As with a barrier, the whole workgroup must reach each
/// exchange.
///
/// A value may be a Value, a Line, an AnyValue, or a pair, tuple or array of them.
class Subgroup {
 public:
  /// `width` is a power of two up to 32 that divides the workgroup's size.
  explicit Subgroup(int width = max_subgroup_width, SourceLine where = SourceLine::here());

  int width() const { return width_; }
  /// The invocation's place in its subgroup.
  Value<u32> lane() const;
  /// The subgroup's place in its workgroup.
  Value<u32> index() const;

  /// The value of the lane that each invocation names, modulo the width.
  template <class T>
  ir::ValuesOf<T> shuffle(const T& value, const Operand<u32>& from) const {
    return ir::unflatten<ir::ValuesOf<T>>(
        ir::shuffle(width_, ir::flatten(value, from.where), from, from.where));
  }
  /// The value of one lane, for all of them.
  template <class T>
  ir::ValuesOf<T> broadcast(const T& value, const Operand<u32>& from = 0) const {
    return shuffle(value, from);
  }

  /// A word whose bit k is the condition of lane k.
  Value<u32> ballot(const Operand<bool>& condition) const;
  /// Whether the condition holds in any lane.
  Value<bool> any(const Operand<bool>& condition) const { return ballot(condition) != 0; }
  /// Whether the condition holds in every lane.
  Value<bool> all(const Operand<bool>& condition) const {
    return ballot(condition) == ~0U >> (max_subgroup_width - width_);
  }

  /// Combines the values of all lanes, in the order of `workgroup_reduce`, and gives each the
  /// result.
  template <class T, class Function, class Result = ir::ValuesOf<T>>
  Result reduce(const T& value, const Function& combine,
                SourceLine where = SourceLine::here()) const {
    return ir::unflatten<Result>(ir::reduce_subgroup(width_, ir::flatten(value, where),
                                                     ir::erase_types<Result>(combine), where));
  }
  /// Combines the values of the lanes up to and including this one, as `workgroup_scan` does.
  template <class T, class Function, class Result = ir::ValuesOf<T>>
  Result scan(const T& value, const Function& combine,
              SourceLine where = SourceLine::here()) const {
    return ir::unflatten<Result>(ir::scan_subgroup(width_, ir::flatten(value, where),
                                                   ir::erase_types<Result>(combine), where));
  }
  /// The scan of the lanes before this one. The first lane gets `first`.
  template <class T, class Function, class Result = ir::ValuesOf<T>>
  Result exclusive_scan(const T& value, const std::type_identity_t<ir::ValuesOf<T>>& first,
                        const Function& combine, SourceLine where = SourceLine::here()) const {
    const ir::Values earlier =
        ir::shuffle(width_, ir::flatten(scan(value, combine, where)), lane() - 1, where);
    return ir::unflatten<Result>(ir::choose(lane() == 0, ir::flatten(first), earlier));
  }

 private:
  int width_;
};

}  // namespace variate
