#include "variate/ir/front/workgroup.hpp"

#include <map>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/grid.hpp"
#include "variate/ir/front/subgroup.hpp"

namespace variate {

void barrier(SourceLine where) {
  ir::Builder::current(where).add({.op = ir::Op::barrier, .where = where});
}

namespace ir {
namespace {

constexpr int width = max_subgroup_width;

/// Up to this many subgroups, each invocation combines their totals itself, which saves a barrier.
constexpr u32 few_subgroups = 8;

u32 subgroup_count() {
  return (workgroup_size() + width - 1) / width;
}

/// Leaves in each subgroup's first lane the total of its lanes whose `place` is below `count`.
Values reduce_into_first_lane(Values values, Value<u32> place, u32 count, const Combine& combine,
                              SourceLine where) {
  for (u32 distance = 1; distance < std::min<u32>(count, width); distance *= 2) {
    const Values later = shuffle(width, values, local_index() + distance, where);
    const Values both = combine(values, later);
    values = count % width == 0 ? both : choose(place + distance < count, both, values);
  }
  return values;
}

}  // namespace

SharedValues::SharedValues(const Values& like, u32 count, SourceLine where) {
  std::map<DType, u32> taken;
  for (const AnyValue value : like) {
    const Type type = value.type();
    const u32 start = taken[type.scalar];
    taken[type.scalar] += count * type.width;
    columns_.push_back(
        {AnyArray::scratch(type.scalar, taken[type.scalar], where), start, type.width});
  }
}

void SharedValues::store(Value<u32> slot, const Values& values) const {
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const Column& column = columns_[k];
    column.array.store(slot * column.width + column.start, values[k]);
  }
}

Values SharedValues::load(Value<u32> slot) const {
  Values values;
  for (const Column& column : columns_) {
    values.push_back(column.array.load(slot * column.width + column.start, column.width));
  }
  return values;
}

Values reduce_workgroup(Values values, const Combine& combine, SourceLine where) {
  const Values totals =
      reduce_into_first_lane(std::move(values), local_index(), workgroup_size(), combine, where);
  return reduce_subgroup_totals(totals, combine, where);
}

Values reduce_subgroup_totals(const Values& totals, const Combine& combine, SourceLine where) {
  const u32 count = subgroup_count();
  const Value<u32> lane = local_index() % width;
  const SharedValues shared(totals, count + 1, where);
  if_(lane == 0, [&] { shared.store(local_index() / width, totals); });
  barrier(where);
  std::vector<Values> parts;
  if (count <= few_subgroups) {
    for (u32 subgroup = 0; subgroup < count; ++subgroup) {
      parts.push_back(shared.load(subgroup));
    }
  } else {
    const Values own = shared.load(min(lane, count - 1));
    const Values total = reduce_into_first_lane(own, lane, count, combine, where);
    if_(local_index() == 0, [&] { shared.store(count, total); });
    barrier(where);
    parts.push_back(shared.load(count));
  }
  barrier(where);
  return combine_in_pairs(parts, combine);
}

/// Hillis and Steele's scan, in which step k combines with the invocation 2^k before. The steps
/// within a subgroup also reach into the one before it, so each lane follows that one's lane too.
Values scan_workgroup(Values values, const Combine& combine, SourceLine where) {
  const int size = workgroup_size();
  const Value<u32> place = local_index();
  const Value<u32> lane = place % width;
  if (size <= width) {
    return scan_subgroup(width, std::move(values), combine, where);
  }
  const SharedValues shared(values, size, where);
  const auto from_before = [&](int distance) {
    shared.store(place, values);
    barrier(where);
    Values earlier = shared.load(max(place, distance) - distance);
    barrier(where);
    return earlier;
  };
  // A last subgroup that is not full lacks the lanes that would carry those.
  const bool has_full_subgroups = size % width == 0;
  Values before = has_full_subgroups ? from_before(width) : Values();
  for (int distance = 1; distance < size; distance *= 2) {
    Values earlier;
    if (distance < width && has_full_subgroups) {
      const Values earlier_before = shuffle(width, before, lane - distance, where);
      earlier =
          choose(lane >= distance, shuffle(width, values, lane - distance, where), earlier_before);
      before = combine(earlier_before, before);
    } else {
      earlier = from_before(distance);
    }
    values = choose(place >= distance, combine(earlier, values), values);
  }
  return values;
}

Values shift_workgroup(const Values& values, const Values& first, SourceLine where) {
  const Value<u32> place = local_index();
  const SharedValues shared(values, workgroup_size(), where);
  shared.store(place, values);
  barrier(where);
  const Values earlier = shared.load(max(place, 1) - 1);
  barrier(where);
  return choose(place == 0, first, earlier);
}

}  // namespace ir
}  // namespace variate
