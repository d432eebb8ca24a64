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
using ir::OpKind;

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
    case Atomic::compare_exchange: break;
  }
  return "OpAtomicCompareExchange";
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
      code_.set_tag(ir::is_leaf(instruction.op) ? ""
                                                : ir::origin_tag(instruction.where, context_.tags));
      values_[id] = print_instruction(instruction, operands);
    }
    code_.set_tag("");
  }

  /// Returns the id of the result, if there is one.
  Id print_instruction(const Instruction& instruction, Words operands) {
    const u64 number = instruction.immediate;
    const std::string& name = instruction.name;
    const Id type = instruction.type == Type::none() ? "" : module_.type(instruction.type);
    const bool is_shared = ir::uses_shared_array(instruction.op);
    switch (ir::info(instruction.op).kind) {
      case OpKind::constant: return print_constant(instruction.type.scalar, number);
      case OpKind::argument: return resources_.argument(code_, number);
      case OpKind::buffer_size: return resources_.read(code_, Slot::Kind::size, number);
      case OpKind::input: return inputs_[number];
      case OpKind::workgroup_index: return resources_.workgroup_index(code_);
      case OpKind::local_index: return resources_.local_index(code_);
      case OpKind::arithmetic:
      case OpKind::comparison:
      case OpKind::conversion: return print_scalar_operation(instruction, operands);
      case OpKind::select: return print_select(instruction, operands);
      case OpKind::make_line: return code_.make_line(instruction.type, operands, name);
      case OpKind::extract:
        return code_.value("OpCompositeExtract", type, {operands[0], std::to_string(number)}, name);
      case OpKind::lookup: return resources_.lookup(code_, number, operands[0], name);
      case OpKind::call:
        operands.insert(operands.begin(), context_.functions[number]);
        return code_.value("OpFunctionCall", type, operands, name);
      case OpKind::aes_round: throw InternalError("rounds of AES are emulated");
      case OpKind::subgroup: throw InternalError("subgroups are emulated");
      case OpKind::read: return code_.value("OpLoad", type, operands, name);
      case OpKind::load:
        return is_shared ? code_.value("OpLoad", type, {shared(instruction)}, name)
                         : load(code_, place(instruction, instruction.type), name);
      case OpKind::local: return print_local(instruction, operands[0]);
      case OpKind::write: code_.statement("OpStore", operands); break;
      case OpKind::store:
        if (is_shared) {
          code_.statement("OpStore", {shared(instruction), operands[1]});
        } else {
          store(code_, place(instruction, operand_type(instruction, 1)), operands[1]);
        }
        break;
      case OpKind::atomic: return print_atomic(instruction, operands);
      case OpKind::barrier:
        code_.statement("OpControlBarrier",
                        {word(workgroup_scope), word(workgroup_scope), word(orders_all_memory)});
        break;
      case OpKind::control: print_control(instruction, operands); break;
    }
    return {};
  }

  void print_control(const Instruction& instruction, const Words& operands) {
    const auto first = [&] { print_region(instruction.regions[0]); };
    if (instruction.op == Op::if_) {
      code_.branch(operands[0], first, [&] { print_region(instruction.regions[1]); });
    } else if (instruction.op == Op::loop) {
      code_.loop(first);
    } else {
      code_.leave_loop();
    }
  }

  /// Works around drivers' bugs by hiding constants and results from their optimisers.
  Id print_scalar_operation(const Instruction& instruction, Words operands) {
    const Op op = instruction.op;
    const DType dtype = operand_type(instruction, 0).scalar;
    const auto constant = [&](std::size_t k) {
      return function_.constant_bits(instruction.operands[k]);
    };
    // Mesa multiplies two constant factors ahead of the addition, which rounds twice.
    if (op == Op::fma && constant(0) && constant(1) && context_.program.math == Math::exact) {
      operands[1] = print_hidden(dtype, *constant(1), "factor");
    }
    // NVIDIA's driver 580 may get x & 1 wrong where all invocations have the same x.
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (op == Op::bit_and && is_integer(dtype) && constant(k) == 1U) {
        operands[k] = print_hidden(dtype, 1, "one");
      }
    }
    Id result = print_operation(code_, instruction, dtype, operands);
    // That driver also treats two addresses that come from 64-bit remainders as the same one.
    if ((op == Op::div || op == Op::rem) && is_integer(dtype) && bits_of(dtype) == 64) {
      return code_.value("OpBitwiseOr", module_.type(dtype), {result, unknown_zero()});
    }
    return result;
  }

  /// lavapipe folds x + 0 to x and 0 / 0 to 0 despite NoContraction.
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

  /// Selects element by element, since drivers' support for selecting an array is little tested.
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
    if (size_of(instruction.type.scalar) == 8) {
      module_.require("Int64Atomics");
    }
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
            .is_aligned = instruction.is_aligned,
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
