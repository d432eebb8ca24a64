#include "variate/codegen/cuda/constant_pool.hpp"

#include <algorithm>

#include "variate/codegen/cuda/literals.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/table.hpp"

namespace variate::codegen::cuda {
namespace {

/// This many stay in the constant cache.
constexpr std::size_t most_pooled = 256;

void collect(const ir::Function& function, std::vector<u64>& pool) {
  for (const ir::Instruction& instruction : function.instructions) {
    if (instruction.op != ir::Op::fma || instruction.type != Type{DType::f64}) {
      continue;
    }
    for (const ir::ValueId id : instruction.operands) {
      const u64 bits = function[id].immediate;
      const bool is_long = function[id].op == ir::Op::constant && static_cast<u32>(bits) != 0;
      if (is_long && has_literal(DType::f64, bits) && pool.size() < most_pooled &&
          std::ranges::count(pool, bits) == 0) {
        pool.push_back(bits);
      }
    }
  }
}

}  // namespace

std::optional<ir::Program> pool_constants(const ir::Program& program) {
  std::vector<u64> pool;
  for (const ir::Function& function : program.functions) {
    collect(function, pool);
  }
  collect(program.kernel, pool);
  if (pool.empty()) {
    return std::nullopt;
  }
  const auto pooled = [&](AnyValue value, SourceLine where) {
    const auto found = std::ranges::find(pool, ir::constant_bits(value, where).value_or(0));
    if (found == pool.end()) {
      return value;
    }
    const AnyValue place = ir::constant(DType::u32, found - pool.begin(), where);
    return ir::lookup(std::string(constant_pool_name), {DType::f64}, pool, place, where);
  };
  const auto rule = [&](const ir::Instruction& fma,
                        std::span<const AnyValue> x) -> std::optional<AnyValue> {
    if (fma.op != ir::Op::fma || fma.type != Type{DType::f64}) {
      return std::nullopt;
    }
    const SourceLine where = fma.where;
    return ir::apply(ir::Op::fma, {pooled(x[0], where), pooled(x[1], where), pooled(x[2], where)},
                     where);
  };
  return ir::rewrite(program, rule);
}

}  // namespace variate::codegen::cuda
