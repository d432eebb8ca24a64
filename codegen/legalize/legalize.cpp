#include "variate/codegen/legalize/legalize.hpp"

#include "variate/codegen/legalize/fma.hpp"
#include "variate/codegen/legalize/half.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/passes/observer.hpp"

namespace variate::codegen {
namespace {

std::optional<AnyValue> replace_conversion(const Lacking& lacking, DType to, AnyValue x) {
  const DType from = x.type().scalar;
  if (lacking.f16_conversion && to == DType::f16) {
    return bit_cast(to, round_to_f16(Value<float>(x)));
  }
  if (lacking.f16_conversion && from == DType::f16) {
    return widen_f16(bit_cast<u16>(x)).any();
  }
  if (lacking.bf16_conversion && to == DType::bf16) {
    return bit_cast(to, round_to_bf16(Value<float>(x)));
  }
  if (lacking.bf16_conversion && from == DType::bf16) {
    return widen_bf16(bit_cast<u16>(x)).any();
  }
  return std::nullopt;
}

}  // namespace

ir::Program legalize(const ir::Program& program, const Lacking& lacking) {
  const auto rule = [&](const ir::Instruction& instruction,
                        std::span<const AnyValue> operands) -> std::optional<AnyValue> {
    const DType dtype = instruction.type.scalar;
    if (instruction.op == ir::Op::convert) {
      return replace_conversion(lacking, dtype, operands[0]);
    }
    if (instruction.op == ir::Op::fma && dtype == DType::f32 && lacking.f32_fma) {
      using Real = Value<float>;
      return fma_through_f64(Real(operands[0]), Real(operands[1]), Real(operands[2])).any();
    }
    return std::nullopt;
  };
  return ir::after_pass("legalize", ir::rewrite(program, rule));
}

}  // namespace variate::codegen
