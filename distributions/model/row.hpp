#pragma once

#include "variate/distributions/model/distribution.hpp"
#include "variate/ir/front/line.hpp"
#include "variate/ir/front/workgroup.hpp"

namespace variate {

/// One sample of a distribution whose parameters are vectors, while its sampler is traced. A team
/// makes it: one invocation, or for long vectors a workgroup. For a Sample::vector the team's
/// size depends on the length alone. For the others it is tuned, so they cannot reduce floats.
///
/// Only the library derives from it, and a later release may add members.
class Row {
 public:
  virtual ~Row() = default;

  /// The dtype that values are converted to.
  virtual DType dtype() const = 0;
  /// How many entries the parameters have.
  virtual Value<u32> size() const = 0;

  /// Shares the numbers below `count` among the team.
  virtual void for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const = 0;
  /// The team's values combined. All of the team must reach it, and then knows of each bad
  /// parameter that any of it has read.
  template <class T, class Function>
  Value<T> reduce(Value<T> value, const Function& combine) const {
    return Value<T>(reduce_any(value.any(), ir::erase_types<T>(combine)));
  }

  /// The row owns the description's bits for each entry, with the entries rounded up to a multiple
  /// of 4. A slot counts through them in elements of the distribution that is drawn. A line holds
  /// 1, 2 or 4. After a draw from beyond them, what is stored is a marker.
  virtual AnyValue draw_line(DType dtype, const Distribution& distribution, Value<u32> line,
                             int line_size) const = 0;
  template <Scalar T>
  Value<T> draw(const Distribution& distribution, Value<u32> slot) const {
    return Value<T>(draw_line(dtype_of<T>(), distribution, slot, 1));
  }
  /// The slots from `4 * quad` on.
  template <Scalar T>
  Line<T> draw_four(const Distribution& distribution, Value<u32> quad) const {
    return Line<T>(draw_line(dtype_of<T>(), distribution, quad, 4));
  }

  /// Unless it holds, what is stored from here on is a marker.
  virtual void require(Value<bool> condition) const = 0;
  /// For a pick, the entry is 0. For an ordering, the value is the entry's u64 score: from 1 to
  /// 2^64 - 2, or 0 for an entry that must not be taken.
  virtual void store(Value<u32> entry, const AnyOperand& value) const = 0;

 private:
  virtual AnyValue reduce_any(AnyValue value, const ir::Combine& combine) const = 0;
};

}  // namespace variate
