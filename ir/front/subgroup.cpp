#include "variate/ir/front/subgroup.hpp"

#include <bit>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/grid.hpp"

namespace variate {
namespace {

Value<u32> exchange(ir::Op op, int width, std::span<const AnyValue> operands, SourceLine where) {
  const ir::Instruction instruction{
      .op = op, .type = {DType::u32}, .immediate = static_cast<u64>(width), .where = where};
  return Value<u32>(ir::Builder::current(where).add(instruction, operands));
}

}  // namespace

Subgroup::Subgroup(int width, SourceLine where) : width_(width) {
  if (width < 1 || width > max_subgroup_width || !std::has_single_bit(static_cast<u32>(width))) {
    throw KernelError(where, fmt::format("a subgroup cannot have {} lanes; choose a power of two "
                                         "up to {}",
                                         width, max_subgroup_width));
  }
  if (workgroup_size(where) % width != 0) {
    throw KernelError(where, fmt::format("subgroups of {} do not divide a workgroup of {}; choose "
                                         "narrower ones, or another workgroup_size",
                                         width, workgroup_size(where)));
  }
}

Value<u32> Subgroup::lane() const {
  return (local_index() % width_).named("lane");
}

Value<u32> Subgroup::index() const {
  return (local_index() / width_).named("subgroup");
}

Value<u32> Subgroup::ballot(const Operand<bool>& condition) const {
  return exchange(ir::Op::ballot, width_, std::array{condition.value}, condition.where);
}

namespace ir {

Values shuffle(int width, const Values& values, Value<u32> lane, SourceLine where) {
  return map_words(values, [&](Value<u32> word) {
    return exchange(Op::shuffle, width, std::array{word.any(), lane.any()}, where);
  });
}

Values combine_with_partner(const Values& own, const Values& partners, int distance,
                            const Combine& combine) {
  const Value<bool> is_later = (local_index() & distance) != 0;
  return combine(choose(is_later, partners, own), choose(is_later, own, partners));
}

Values reduce_subgroup(int width, Values values, const Combine& combine, SourceLine where) {
  for (int distance = 1; distance < width; distance *= 2) {
    const Values partners = shuffle(width, values, local_index() ^ distance, where);
    values = combine_with_partner(values, partners, distance, combine);
  }
  return values;
}

Values scan_subgroup(int width, Values values, const Combine& combine, SourceLine where) {
  const Value<u32> lane = local_index() % width;
  for (int distance = 1; distance < width; distance *= 2) {
    const Values earlier = shuffle(width, values, lane - distance, where);
    values = choose(lane >= distance, combine(earlier, values), values);
  }
  return values;
}

}  // namespace ir
}  // namespace variate
