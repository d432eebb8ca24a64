#include "variate/codegen/legalize/words.hpp"

#include <algorithm>

#include "variate/codegen/legalize/legalize.hpp"
#include "variate/codegen/legalize/mul_hi.hpp"
#include "variate/codegen/legalize/narrow_values.hpp"
#include "variate/codegen/legalize/wide_integers.hpp"

namespace variate::codegen {

bool uses_f64(const ir::Program& program) {
  const auto has_f64 = [](const ir::Function& function) {
    return std::ranges::any_of(function.instructions, [](const ir::Instruction& instruction) {
      return instruction.type.scalar == DType::f64;
    });
  };
  return has_f64(program.kernel) || std::ranges::any_of(program.functions, has_f64);
}

WordProgram lower_to_words(const ir::Program& program, const Placement& placement) {
  // Each pass writes operations that the later ones replace.
  const Lacking halves{.f16_conversion = true, .bf16_conversion = true};
  WordProgram lowered = address_by_words(legalize(program, halves), placement);
  lowered.program = split_mul_hi(split_wide_integers(widen_narrow_values(lowered.program)));
  return lowered;
}

}  // namespace variate::codegen
