#include "variate/codegen/llvm/atomics.hpp"

namespace variate::codegen::llvm {
namespace {

std::string_view name_in_atomicrmw(Atomic operation, DType dtype) {
  switch (operation) {
    case Atomic::add: return "add";
    case Atomic::min: return is_signed(dtype) ? "min" : "umin";
    case Atomic::max: return is_signed(dtype) ? "max" : "umax";
    case Atomic::bit_and: return "and";
    case Atomic::bit_or: return "or";
    case Atomic::bit_xor: return "xor";
    default: return "xchg";
  }
}

Value updated(LaneBuilder& code, Atomic operation, DType dtype, const Value& old,
              const Value& operand, const Value& expected) {
  switch (operation) {
    case Atomic::min: return code.elementwise(is_signed(dtype) ? "smin" : "umin", {old, operand});
    case Atomic::max: return code.elementwise(is_signed(dtype) ? "smax" : "umax", {old, operand});
    case Atomic::exchange: return operand;
    case Atomic::compare_exchange:
      return code.select(code.compare("eq", old, expected), operand, old);
    default: return code.binary(name_in_atomicrmw(operation, dtype), old, operand);
  }
}

}  // namespace

Value atomic_operation(LaneBuilder& code, const ir::Instruction& atomic, const Value& address,
                       const Value& operand, const Value& expected) {
  const DType dtype = atomic.type.scalar;
  if (atomic.op == ir::Op::atomic_shared) {
    // One thread runs the whole workgroup, so no lock is needed.
    Value old = code.load(operand.type, address);
    code.store(updated(code, atomic.atomic, dtype, old, operand, expected), address);
    return old;
  }
  if (atomic.atomic == Atomic::compare_exchange) {
    return code.compare_exchange(address, expected, operand);
  }
  return code.atomic_update(name_in_atomicrmw(atomic.atomic, dtype), address, operand);
}

}  // namespace variate::codegen::llvm
