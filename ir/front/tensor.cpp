#include "variate/ir/front/tensor.hpp"

#include "variate/ir/build/builder.hpp"
#include "variate/ir/passes/bounds_checks.hpp"

namespace variate::ir {

Value<u64> check_index(Value<u64> place, const Index& index, std::size_t axis, Value<u64> length) {
  const Value<u64> coordinate(index.value);
  const Instruction check{
      .op = Op::select, .type = {DType::u64}, .immediate = index_check, .where = index.where};
  const std::array operands = {(coordinate < length).any(), place.any(),
                               outside_axis(axis, index.value, index.where)};
  return Value<u64>(Builder::current(index.where).add(check, operands));
}

void mark_tensor(std::size_t rank) {
  Builder::current(SourceLine::here()).mark_tensor(rank);
}

}  // namespace variate::ir
