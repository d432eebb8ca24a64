#include "variate/distributions/params/param.hpp"

#include "variate/distributions/params/conversions.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {

using sampling::Conversion;
using sampling::ParamInput;

ParamInput sampling::declare_input(std::string_view name, Conversion conversion) {
  if (conversion.kind == Conversion::Kind::table) {
    return DiscreteTable(In<u64>::declare(name), conversion.method);
  }
  if (conversion.kind == Conversion::Kind::quantiles) {
    return QuantileTable::declare(name, conversion.dtype);
  }
  return ir::declare_argument(name, conversion.dtype);
}

Param::Param(const AnyTensor& tensor) : source_(std::make_shared<const AnyTensor>(tensor)) {}

Param::Param(const AnyBuffer& buffer) : Param(AnyTensor(buffer)) {}

Param Param::comptime(Number number) {
  Param param;
  // Kernels are cached by this value, and -0 compares equal to 0.
  param.source_ = Constant{number == 0 ? 0 : number, true};
  return param;
}

Param Param::read_by(Reader reader) {
  Param param;
  param.source_ = std::move(reader);
  return param;
}

Param Param::of_law(SharedLaw law) {
  Param param;
  param.source_ = std::move(law);
  return param;
}

Number Param::number(SourceLine where) const {
  if (!is_number()) {
    throw KernelError(where,
                      "this parameter is not known until the kernel runs; read it with as<Real>(), "
                      "or give it as Param::comptime(...)");
  }
  return std::get<Constant>(source_).number;
}

const Shape& Param::shape() const {
  static const Shape none;
  return is_array() ? array().shape() : is_tensor() ? tensor().shape() : none;
}

Param Param::operator[](Value<u32> entry) const {
  const Reader* own = std::get_if<Reader>(&source_);
  if (own == nullptr) {
    throw InputError("only a sampler of vectors can take entries of its parameters");
  }
  return read_by(
      [reader = *own, entry](Conversion conversion, const std::optional<Value<u32>>& /*none*/) {
        return reader(conversion, entry);
      });
}

DiscreteTable Param::table(DiscreteMethod method) const {
  return std::get<DiscreteTable>(read({Conversion::Kind::table, DType::u32, method}));
}

sampling::QuantileTable Param::quantiles(DType dtype) const {
  return std::get<sampling::QuantileTable>(read({Conversion::Kind::quantiles, dtype}));
}

ParamInput Param::read(Conversion conversion) const {
  if (const Reader* reader = std::get_if<Reader>(&source_)) {
    return (*reader)(conversion, std::nullopt);
  }
  if (is_table()) {
    return std::get<DiscreteTable>(source_);
  }
  if (is_law()) {
    return sampling::QuantileTable::compiled_in(law()->table(conversion.dtype), conversion.dtype);
  }
  if (is_value()) {
    return sampling::convert_value(value(), conversion);
  }
  if (is_array() || is_tensor()) {
    throw InputError(
        "a kernel cannot see an Array or a tensor that it was not passed; give the draw one "
        "element as a Value, or for Weights a DiscreteTable made of their table");
  }
  return ir::constant(conversion.dtype, sampling::convert_number(number(), conversion),
                      SourceLine::here());
}

}  // namespace variate
