#include "variate/codegen/llvm/lane_builder.hpp"

namespace variate::codegen::llvm {

Type LaneBuilder::register_type(DType dtype, int count) const {
  if (dtype == DType::boolean) {
    return (count == 0 || target_.predicated ? int1 : int32).times(count);
  }
  return memory_type(dtype).times(count);
}

Type LaneBuilder::memory_type(DType dtype) {
  const int bits = 8 * size_of(dtype);
  return is_float(dtype) && !is_narrow_float(dtype) ? Type::real(bits) : Type::integer(bits);
}

Value LaneBuilder::to_memory(DType dtype, const Value& value) {
  return dtype == DType::boolean ? resize(to_condition(value), 8) : value;
}

Value LaneBuilder::from_memory(DType dtype, const Value& value) {
  return dtype == DType::boolean ? to_bool(compare("ne", value, 0)) : value;
}

Value LaneBuilder::spread(const Value& first, u64 stride) {
  const bool is_bool = first.type == int1;
  const int bits = register_type(DType::boolean, lanes()).bits;
  const Value same = splat(is_bool ? resize(first, bits, true) : first, lanes());
  return stride == 0 ? same : binary("add", same, ramp(same.type, stride));
}

Value LaneBuilder::interleaved(const Value& value) {
  const int registers = value.type.bytes() * 8 / target_.vector_bits;
  if (!target_.needs_interleaving || registers < 2) {
    return value;
  }
  const int count = value.type.count / registers;
  std::vector<Value> parts(registers);
  for (int k = 0; k < registers; ++k) {
    parts[k] = shuffle(value, poison(value.type), count, [&](int i) { return k * count + i; });
  }
  return concatenate(tie(parts));
}

Value LaneBuilder::to_bool(const Value& condition) {
  return cast("sext", condition, register_type(DType::boolean, condition.type.count));
}

Value LaneBuilder::to_condition(const Value& boolean) {
  return boolean.type.bits == 1 ? boolean : compare("slt", boolean, 0);
}

Value LaneBuilder::lane_bits(const Value& booleans) {
  return bitcast(to_condition(booleans), Type::integer(lanes()));
}

Value LaneBuilder::within(const Mask& mask, const Value& booleans) {
  return mask ? binary("and", *mask, booleans) : booleans;
}

}  // namespace variate::codegen::llvm
