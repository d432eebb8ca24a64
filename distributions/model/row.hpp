#pragma once

#include "variate/distributions/model/distribution.hpp"
#include "variate/ir/front/line.hpp"
#include "variate/ir/front/workgroup.hpp"

namespace variate {

namespace sampling {
class Stages;
}

/// One sample of a distribution whose parameters are vectors, as `fill_row` sees it. A team
/// computes it: one invocation, or for long vectors a workgroup. For a Sample::vector the team's
/// size depends on the length alone. For the others it is tuned, so they cannot reduce floats.
///
/// Only the library derives from it, and a later release may add members.
class Row {
 public:
  virtual ~Row() = default;

  /// The dtype that values are converted to.
  virtual DType dtype() const = 0;
  /// How many entries the parameters have, which for a matrix is its side.
  virtual Value<u32> size() const = 0;

  /// Runs `body` for each number below `count`, dividing them among the team.
  virtual void for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const = 0;
  /// Combines the values of the whole team, all of which must make the call. It also tells the
  /// whole team of any bad parameter that one member has read.
  template <class T, class Function>
  Value<T> reduce(Value<T> value, const Function& combine) const {
    return Value<T>(reduce_all({value.any()}, ir::erase_types<Value<T>>(combine)).front());
  }

  /// Draws the slots from `line * line_size` on, for a line size of 1, 2 or 4. A row has `own_bits`
  /// for each entry, with the entries rounded up to a multiple of 4, and a slot is as much of that
  /// as one value of `distribution` takes. A draw past the last slot makes later stores markers.
  /// A matrix has that many slots for each of its own rows.
  virtual AnyValue draw_line(DType dtype, const Distribution& distribution, Value<u32> line,
                             int line_size) const = 0;
  /// Draws one value. The same slot always gives the same value.
  template <Scalar T>
  Value<T> draw(const Distribution& distribution, Value<u32> slot) const {
    return Value<T>(draw_line(dtype_of<T>(), distribution, slot, 1));
  }
  /// Draws the four slots from `4 * quad` on.
  template <Scalar T>
  Line<T> draw_four(const Distribution& distribution, Value<u32> quad) const {
    return Line<T>(draw_line(dtype_of<T>(), distribution, quad, 4));
  }

  /// If the condition is false, every later store writes a marker.
  virtual void require(Value<bool> condition) const = 0;
  /// Stores one entry of the sample. For a pick, the entry is 0. For an ordering, the value is the
  /// entry's u64 score: from 1 to 2^64 - 2, or 0 for an entry that must not be taken. The entries
  /// of a matrix are numbered in row-major order.
  virtual void store(Value<u32> entry, const AnyOperand& value) const = 0;

  /// Internal: how many invocations the team has, and this one's number among them.
  virtual Value<u32> team_size() const = 0;
  /// Internal.
  virtual Value<u32> member() const = 0;
  /// Internal: `reduce` for several values at once.
  virtual ir::Values reduce_all(ir::Values values, const ir::Combine& combine) const = 0;
  /// Internal: a quick look at four logits of that parameter, which must all exist unless the row
  /// has fewer. They are not checked, and a subnormal is not flushed.
  virtual Line<float> peek_logits(std::size_t param, Value<u32> quad) const = 0;
  /// Internal: whether that parameter is a tensor of floats of at most 16 bits.
  virtual bool has_short_logits(std::size_t param) const = 0;
  /// Internal: adds the numbers of the members that have the same `local_index`.
  virtual Value<u64> sum_over_workgroups(Value<u64> number) const = 0;
  /// Internal: whether the fill has `FillOptions::log_prob`.
  virtual bool wants_log_prob() const = 0;
  /// Internal.
  virtual void store_log_prob(Value<float> value) const = 0;
  /// Internal: stores the four entries from `4 * quad` on, or those of them that exist. They are in
  /// that row of a matrix, or in row 0 for a vector.
  virtual void store_four(Value<u32> matrix_row, Value<u32> quad, AnyValue line) const = 0;
  /// Internal.
  virtual sampling::Stages& stages() const = 0;
};

}  // namespace variate
