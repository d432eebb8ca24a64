#include "variate/codegen/spirv/function.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/spirv/memory.hpp"
#include "variate/codegen/spirv/operations.hpp"
#include "variate/ir/core/bits.hpp"

namespace variate::codegen::spirv {
namespace {

using ir::Instruction;
using ir::Op;

constexpr u64 device_scope = 1;
constexpr u64 workgroup_scope = 2;
constexpr u64 relaxed = 0;
/// AcquireRelease, UniformMemory and WorkgroupMemory.
constexpr u64 orders_all_memory = 0x8 | 0x40 | 0x100;

std::string_view atomic_opcode(Atomic atomic, DType dtype) {
  switch (atomic) {
    case Atomic::add: return "OpAtomicIAdd";
    case Atomic::min: return is_signed(dtype) ? "OpAtomicSMin" : "OpAtomicUMin";
    case Atomic::max: return is_signed(dtype) ? "OpAtomicSMax" : "OpAtomicUMax";
    case Atomic::bit_and: return "OpAtomicAnd";
    case Atomic::bit_or: return "OpAtomicOr";
    case Atomic::bit_xor: return "OpAtomicXor";
    case Atomic::exchange: return "OpAtomicExchange";
    default: return "OpAtomicCompareExchange";
  }
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Context& context, const ir::Function& function)
      : context_(context),
        module_(context.module),
        resources_(context.resources),
        function_(function),
        code_(context.module),
        values_(function.instructions.size()),
        has_barrier_(std::ranges::count(function.instructions, Op::barrier, &Instruction::op) > 0) {
  }

  std::string print(const Id& id) {
    const std::string head = print_head(id);
    if (!function_.result) {
      read_addresses();
      print_region(function_.body);
      code_.statement("OpReturn");
    } else if (function_.native != Native::none && context_.program.math == Math::fast) {
      code_.statement("OpReturnValue", {print_native(code_, function_.native, inputs_[0])});
    } else {
      print_region(function_.body);
      code_.statement("OpReturnValue", {values_[*function_.result]});
    }
    return head + code_.text() + "OpFunctionEnd\n";
  }

 private:
  std::string print_head(const Id& id) {
    const Id result = function_.result ? module_.type(function_.result_type())
                                       : module_.declare("void", "OpTypeVoid");
    std::string signature = "OpTypeFunction " + result;
    std::string parameters;
    for (const ir::Input& input : function_.inputs) {
      const Id type = module_.type(input.type);
      inputs_.push_back(module_.name(input.name));
      signature += " " + type;
      parameters += fmt::format("  {} = OpFunctionParameter {}\n", inputs_.back(), type);
    }
    return fmt::format("{} = OpFunction {} None {}\n{}", id, result,
                       module_.declare(id + "_type", signature), parameters);
  }

  void read_addresses() {
    const std::vector<ir::Parameter>& parameters = context_.program.parameters;
    addresses_.resize(parameters.size());
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      if (parameters[k].is_buffer()) {
        addresses_[k] = resources_.read(code_, Slot::Kind::address, k);
      }
    }
  }

  void print_region(const ir::Region& region) {
    for (const ir::ValueId id : region) {
      const Instruction& instruction = function_[id];
      Words operands;
      for (const ir::ValueId operand : instruction.operands) {
        operands.push_back(values_[operand]);
      }
      const bool is_leaf = ir::info(instruction.op).kind == ir::OpKind::leaf;
      code_.set_tag(is_leaf ? "" : ir::origin_tag(instruction.where, context_.tags));
      if (instruction.type == Type::none()) {
        print_statement(instruction, operands);
      } else {
        values_[id] = print_value(instruction, operands);
      }
    }
    code_.set_tag("");
  }

  void print_statement(const Instruction& instruction, const Words& operands) {
    const auto first = [&] { print_region(instruction.regions[0]); };
    const auto second = [&] { print_region(instruction.regions[1]); };
    switch (instruction.op) {
      case Op::if_: code_.branch(operands[0], first, second); break;
      case Op::loop: code_.loop(first); break;
      case Op::break_: code_.leave_loop(); break;
      case Op::write: code_.statement("OpStore", operands); break;
      case Op::store:
        store(code_, place(instruction, operand_type(instruction, 1)), operands[1]);
        break;
      case Op::store_shared: code_.statement("OpStore", {shared(instruction), operands[1]}); break;
      case Op::barrier:
        code_.statement("OpControlBarrier",
                        {word(workgroup_scope), word(workgroup_scope), word(orders_all_memory)});
        break;
      default: throw InternalError("a statement has no SPIR-V");
    }
  }

  Id print_value(const Instruction& instruction, Words operands) {
    const u64 number = instruction.immediate;
    const std::string& name = instruction.name;
    const Id type = module_.type(instruction.type);
    switch (instruction.op) {
      case Op::constant: return print_constant(instruction.type.scalar, number);
      case Op::argument: return resources_.argument(code_, number);
      case Op::buffer_size: return resources_.read(code_, Slot::Kind::size, number);
      case Op::input: return inputs_[number];
      case Op::workgroup_index: return resources_.workgroup_index(code_);
      case Op::local_index: return resources_.local_index(code_);
      case Op::select: return print_select(instruction, operands);
      case Op::make_line: return code_.make_line(instruction.type, operands, name);
      case Op::extract:
        return code_.value("OpCompositeExtract", type, {operands[0], std::to_string(number)}, name);
      case Op::lookup: return resources_.lookup(code_, number, operands[0], name);
      case Op::call:
        operands.insert(operands.begin(), context_.functions[number]);
        return code_.value("OpFunctionCall", type, operands, name);
      case Op::read: return code_.value("OpLoad", type, operands, name);
      case Op::load: return load(code_, place(instruction, instruction.type), name);
      case Op::load_shared: return code_.value("OpLoad", type, {shared(instruction)}, name);
      case Op::local: return print_local(instruction, operands[0]);
      case Op::atomic:
      case Op::atomic_shared: return print_atomic(instruction, operands);
      case Op::fma: return print_fma(instruction, operands);
      case Op::bit_and: return print_mask(instruction, operands);
      case Op::div:
      case Op::rem: return print_division(instruction, operands);
      default:
        return print_operation(code_, instruction, operand_type(instruction, 0).scalar, operands);
    }
  }

  /// Mesa multiplies two constant factors ahead, which rounds twice.
  Id print_fma(const Instruction& fma, Words operands) {
    const Instruction& second = function_[fma.operands[1]];
    const bool has_constant_factors =
        function_[fma.operands[0]].op == Op::constant && second.op == Op::constant;
    if (has_constant_factors && context_.program.math == Math::exact) {
      operands[1] = print_hidden(fma.type.scalar, second.immediate, "factor");
    }
    return print_operation(code_, fma, fma.type.scalar, operands);
  }

  /// NVIDIA's driver 580 takes two addresses that come from 64-bit remainders for the same one.
  Id print_division(const Instruction& division, const Words& operands) {
    const DType dtype = division.type.scalar;
    Id result = print_operation(code_, division, dtype, operands);
    if (!is_integer(dtype) || bits_of(dtype) < 64) {
      return result;
    }
    return code_.value("OpBitwiseOr", module_.type(dtype), {result, unknown_zero()});
  }

  /// That driver may also get x & 1 wrong where all invocations have the same x.
  Id print_mask(const Instruction& mask, Words operands) {
    const DType dtype = mask.type.scalar;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Instruction& operand = function_[mask.operands[k]];
      if (is_integer(dtype) && operand.op == Op::constant && operand.immediate == 1) {
        operands[k] = print_hidden(dtype, 1, "one");
      }
    }
    return print_operation(code_, mask, dtype, operands);
  }

  /// lavapipe takes x + 0 for x and 0 / 0 for 0 whatever it is told.
  Id print_constant(DType dtype, u64 bits) {
    const bool is_zero = (bits & (ir::all_ones(dtype) >> 1)) == 0;
    if (!is_zero || !ir::contains(ir::Domain::real, dtype) || context_.program.math == Math::fast) {
      return module_.constant(dtype, bits);
    }
    return print_hidden(dtype, bits, "zero");
  }

  /// The top half of the first workgroup's index, as a u64. No driver knows that it is 0.
  Id unknown_zero() {
    const Id first = resources_.read(code_, Slot::Kind::first_workgroup);
    return code_.value("OpShiftRightLogical", module_.type(DType::u64), {first, word(32)});
  }

  Id print_hidden(DType dtype, u64 bits, const std::string& name) {
    Id hidden = code_.value("OpBitwiseOr", module_.type(DType::u64),
                            {unknown_zero(), module_.constant(DType::u64, bits)});
    const Id word_type = module_.type(unsigned_like(dtype));
    if (bits_of(dtype) < 64) {
      hidden = code_.value("OpUConvert", word_type, {hidden});
    }
    const Id type = module_.type(dtype);
    return type == word_type ? hidden : code_.value("OpBitcast", type, {hidden}, name);
  }

  /// By elements: drivers have had little practice at selecting an array.
  Id print_select(const Instruction& instruction, const Words& operands) {
    const Type type = instruction.type;
    if (!type.is_line()) {
      return code_.value("OpSelect", module_.type(type), operands, instruction.name);
    }
    Words elements = code_.elements(type, operands[1]);
    const Words others = code_.elements(type, operands[2]);
    for (int k = 0; k < type.width; ++k) {
      elements[k] =
          code_.value("OpSelect", module_.type(type.scalar), {operands[0], elements[k], others[k]});
    }
    return code_.make_line(type, elements, instruction.name);
  }

  Id print_local(const Instruction& instruction, const Id& initial) {
    Id local = code_.local(instruction.type, instruction.name);
    code_.statement("OpStore", {local, initial});
    return local;
  }

  Id print_atomic(const Instruction& instruction, const Words& operands) {
    const Id type = module_.type(instruction.type);
    const bool is_shared = instruction.op == Op::atomic_shared;
    const Id pointer = is_shared
                           ? shared(instruction)
                           : pointer_to(code_, place(instruction, instruction.type).address, type);
    Words all = {pointer, word(is_shared ? workgroup_scope : device_scope), word(relaxed)};
    if (instruction.atomic == Atomic::compare_exchange) {
      all.push_back(word(relaxed));
    }
    all.insert(all.end(), operands.begin() + 1, operands.end());
    return code_.value(atomic_opcode(instruction.atomic, instruction.type.scalar), type, all,
                       instruction.name);
  }

  Place place(const Instruction& instruction, Type type) {
    const Access access = context_.program.parameters[instruction.immediate].access;
    const Id& index = values_[instruction.operands[0]];
    return {.address =
                address_of(code_, addresses_[instruction.immediate], index, size_of(type.scalar)),
            .type = type,
            .is_volatile = has_barrier_ && access != Access::read};
  }

  Id shared(const Instruction& instruction) {
    return resources_.shared(code_, instruction.immediate, values_[instruction.operands[0]]);
  }

  Type operand_type(const Instruction& instruction, int k) const {
    return function_[instruction.operands[k]].type;
  }

  Id word(u64 number) { return module_.constant(DType::u32, number); }

  const Context& context_;
  Module& module_;
  const Resources& resources_;
  const ir::Function& function_;
  Code code_;
  std::vector<Id> values_;
  std::vector<Id> inputs_;
  std::vector<Id> addresses_;
  bool has_barrier_;
};

}  // namespace

std::string print_function(const Context& context, const ir::Function& function, const Id& id) {
  return FunctionPrinter(context, function).print(id);
}

}  // namespace variate::codegen::spirv
