#include "variate/codegen/cuda/pack_halves.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/value.hpp"

namespace variate::codegen::cuda {
namespace {

using ir::Op;
using ir::ValueId;

bool is_line_of_pairs(const ir::Instruction& instruction) {
  return instruction.op == Op::make_line && is_half(instruction.type.scalar) &&
         instruction.type.width % 2 == 0;
}

/// Packs values of the old kernel into u32 words of the new one.
class Packer {
 public:
  Packer(const ir::Function& kernel, std::span<const AnyValue> values, DType half)
      : kernel_(kernel), values_(values), half_(half) {}

  bool is_rounded(ValueId id) const { return kernel_[id].op == Op::convert; }

  AnyValue pack(ValueId low, ValueId high) {
    if (!packed_.contains({low, high})) {
      const bool is_computed = is_rounded(low) && is_rounded(high);
      const AnyValue word =
          is_computed ? round(source(low), source(high)) : join(values_[low], values_[high]);
      packed_[{low, high}] = word;
    }
    return packed_[{low, high}];
  }

  AnyValue half_of(AnyValue word, int place) const {
    return bit_cast(half_, cast<u16>(word >> (16 * place)));
  }

 private:
  ValueId source(ValueId conversion) const { return kernel_[conversion].operands[0]; }

  static AnyValue join(AnyValue low, AnyValue high) {
    return cast(DType::u32, bit_cast<u16>(low)) | cast<u32>(bit_cast<u16>(high)) << 16;
  }

  bool is_operation_on_halves(const ir::Instruction& wide) const {
    const auto is_widened = [&](ValueId id) {
      return kernel_[id].op == Op::convert && kernel_[source(id)].type == Type{half_};
    };
    return (wide.op == Op::add || wide.op == Op::sub || wide.op == Op::mul) &&
           std::ranges::all_of(wide.operands, is_widened);
  }

  /// Takes two f32 values.
  AnyValue round(ValueId low, ValueId high) {
    const ir::Instruction& a = kernel_[low];
    const ir::Instruction& b = kernel_[high];
    if (a.op != b.op || !is_operation_on_halves(a) || !is_operation_on_halves(b)) {
      return intrinsic(fmt::format("round_{}_pair", name_of(half_)), values_[low], values_[high],
                       [&](auto x) { return join(cast(half_, x[0]), cast(half_, x[1])); });
    }
    const AnyValue left = pack(source(a.operands[0]), source(b.operands[0]));
    const AnyValue right = pack(source(a.operands[1]), source(b.operands[1]));
    const auto body = [&](std::span<const AnyValue> x) {
      const auto operate = [&](int place) {
        return ir::apply(a.op, {half_of(x[0], place), half_of(x[1], place)}, {});
      };
      return join(operate(0), operate(1));
    };
    return intrinsic(fmt::format("{}_{}_pairs", ir::info(a.op).name, name_of(half_)), left, right,
                     body);
  }

  static AnyValue intrinsic(const std::string& name, AnyValue a, AnyValue b,
                            const std::function<AnyValue(std::span<const AnyValue>)>& meaning) {
    ir::Builder& builder = ir::Builder::current({});
    const ir::Function header{
        .name = name, .inputs = {{"a", a.type()}, {"b", b.type()}}, .is_intrinsic = true};
    const u64 number = builder.add_function(header, meaning, {});
    return builder.add({.op = Op::call, .type = {DType::u32}, .immediate = number},
                       std::array{a, b});
  }

  const ir::Function& kernel_;
  std::span<const AnyValue> values_;
  DType half_;
  std::map<std::pair<ValueId, ValueId>, AnyValue> packed_;
};

}  // namespace

ir::Program pack_halves(const ir::Program& program) {
  if (std::ranges::none_of(program.kernel.instructions, is_line_of_pairs)) {
    return program;
  }
  const auto rule = [&](ValueId id, std::span<const AnyValue> values) -> std::optional<AnyValue> {
    const ir::Instruction& line = program.kernel[id];
    if (!is_line_of_pairs(line)) {
      return std::nullopt;
    }
    Packer packer(program.kernel, values, line.type.scalar);
    std::vector<AnyValue> elements = ir::operands_of(line, values);
    for (std::size_t k = 0; k < elements.size(); k += 2) {
      if (packer.is_rounded(line.operands[k]) && packer.is_rounded(line.operands[k + 1])) {
        const AnyValue word = packer.pack(line.operands[k], line.operands[k + 1]);
        elements[k] = packer.half_of(word, 0);
        elements[k + 1] = packer.half_of(word, 1);
      }
    }
    return ir::make_line(elements, line.where);
  };
  return ir::rewrite_kernel(program, rule);
}

}  // namespace variate::codegen::cuda
