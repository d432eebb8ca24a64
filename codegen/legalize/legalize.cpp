#include "variate/codegen/legalize/legalize.hpp"

#include "variate/codegen/legalize/emulation/half.hpp"
#include "variate/codegen/legalize/emulation/soft_float.hpp"
#include "variate/codegen/legalize/narrow_indices.hpp"
#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/passes/observer.hpp"

namespace variate::codegen {
namespace {

std::optional<AnyValue> replace_conversion(const Capabilities& target, DType to, AnyValue x) {
  const auto is_lacking = [&](DType dtype) {
    return is_fp8(dtype) || (dtype == DType::f16 && !target.has_f16_conversion) ||
           (dtype == DType::bf16 && !target.has_bf16_conversion);
  };
  if (is_lacking(to)) {
    return round_to_narrow(to, Value<float>(x));
  }
  return is_lacking(x.type().scalar) ? std::optional(widen_narrow(x).any()) : std::nullopt;
}

bool is_subgroup_operation(const ir::Instruction& instruction) {
  return ir::info(instruction.op).kind == ir::OpKind::subgroup;
}

bool is_aes_round(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::aes_round;
}

bool is_float_atomic(const ir::Instruction& instruction) {
  return ir::info(instruction.op).kind == ir::OpKind::atomic && is_float(instruction.type.scalar);
}

bool has_shared_line(const ir::Function& kernel) {
  return std::ranges::any_of(kernel.instructions, [&](const ir::Instruction& each) {
    return (each.op == ir::Op::load_shared && each.type.is_line()) ||
           (each.op == ir::Op::store_shared && kernel[each.operands[1]].type.is_line());
  });
}

ir::Program emulate_instructions(const ir::Program& program, const Capabilities& target) {
  const auto rule = [&](const ir::Instruction& instruction,
                        std::span<const AnyValue> operands) -> std::optional<AnyValue> {
    const DType dtype = instruction.type.scalar;
    if (instruction.op == ir::Op::convert) {
      return replace_conversion(target, dtype, operands[0]);
    }
    if (instruction.op == ir::Op::fma && dtype == DType::f32 && !target.has_f32_fma) {
      using Real = Value<float>;
      return fma_through_f64(Real(operands[0]), Real(operands[1]), Real(operands[2])).any();
    }
    return std::nullopt;
  };
  return ir::rewrite(program, rule);
}

}  // namespace

LegalProgram legalize(const ir::Program& program, const Capabilities& target,
                      const Placement& placement) {
  LegalProgram result{program};
  const auto run_if = [&](bool is_needed, std::string_view name, auto pass,
                          const auto&... options) {
    if (is_needed) {
      result.program = ir::after_pass(name, pass(result.program, options...));
    }
  };
  // Fast math may approximate, but its conversions must still be defined.
  const FloatFaults faults = program.math == Math::fast
                                 ? FloatFaults{.saturation = target.float_faults.saturation}
                                 : target.float_faults;
  const bool lacks_instructions =
      !target.has_f16_conversion || !target.has_bf16_conversion || !target.has_f32_fma ||
      program.contains([](const ir::Instruction& each) { return is_fp8(each.type.scalar); });
  const bool has_faults = target.float_faults != FloatFaults{};

  run_if(!target.has_subgroups && program.contains(is_subgroup_operation), "emulate_subgroups",
         emulate_subgroups);
  run_if(!target.has_float_atomics && program.contains(is_float_atomic), "emulate_float_atomics",
         emulate_float_atomics);
  run_if(!target.has_shared_lines && has_shared_line(program.kernel), "split_shared_lines",
         split_shared_lines);
  run_if(!target.has_aes && program.contains(is_aes_round), "emulate_aes", emulate_aes);
  // Either order of emulate_instructions and the next two is right, and only the text differs.
  run_if(lacks_instructions && target.has_typed_memory, "emulate_instructions",
         emulate_instructions, target);
  run_if(has_faults, "correct_rounding", correct_rounding, faults);
  run_if(has_faults, "guard_special_values", guard_special_values, faults);
  if (!target.has_typed_memory) {
    run_if(lacks_instructions, "emulate_instructions", emulate_instructions, target);
    result = address_by_words(result.program, placement, target.has_wide_integers);
    result.program = ir::after_pass("address_by_words", std::move(result.program));
  }
  run_if(!target.has_narrow_values, "widen_narrow_values", widen_narrow_values);
  // A fill's walk has made its own indices as narrow as they can be.
  run_if(!target.has_wide_integers && program.specializes, "narrow_indices", narrow_indices,
         Narrowing{});
  run_if(!target.has_wide_integers, "split_wide_integers", split_wide_integers);
  run_if(!target.has_mul_hi, "split_mul_hi", split_mul_hi);
  run_if(!target.has_total_operations, "expand_to_basic_operations", expand_to_basic_operations);
  run_if(!target.has_uniform_shared_loads, "make_loads_uniform", make_loads_uniform);
  run_if(!target.has_calls, "inline_functions", ir::inline_functions);
  return result;
}

bool uses_f64(const ir::Program& program) {
  return program.contains(
      [](const ir::Instruction& each) { return each.type.scalar == DType::f64; });
}

}  // namespace variate::codegen
