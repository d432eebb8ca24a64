#include "variate/ir/front/workgroup.hpp"

#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/grid.hpp"

namespace variate {

void barrier(SourceLine where) {
  ir::Builder::current(where).add({.op = ir::Op::barrier, .where = where});
}

namespace ir {
namespace {

AnyArray share(const Located& value) {
  const AnyArray array = AnyArray::scratch(value.value.type().scalar, value.where);
  array.store(local_index(), value.value);
  barrier(value.where);
  return array;
}

}  // namespace

AnyValue reduce_workgroup(const Located& value, const Combine& combine) {
  const AnyArray partial = share(value);
  const int size = workgroup_size();
  for (int width = 1; width < size; width *= 2) {
    const Value<u32> left = local_index() * (2 * width);
    if_(left + width < size,
        [&] { partial.store(left, combine(partial.load(left), partial.load(left + width))); });
    barrier(value.where);
  }
  const AnyValue total = partial.load(0);
  // The array's next user must not overwrite the total before all have read it.
  barrier(value.where);
  return total;
}

AnyValue scan_workgroup(const Located& value, const Combine& combine) {
  const AnyArray prefix = share(value);
  const Value<u32> place = local_index();
  AnyValue own = value.value;
  for (int width = 1; width < workgroup_size(); width *= 2) {
    const AnyValue earlier = prefix.load(max(place, width) - width);
    barrier(value.where);
    own = apply(Op::select, {(place >= width).any(), combine(earlier, own), own}, value.where);
    prefix.store(place, own);
    barrier(value.where);
  }
  return own;
}

}  // namespace ir
}  // namespace variate
