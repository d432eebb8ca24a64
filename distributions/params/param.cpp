#include "variate/distributions/params/param.hpp"

#include "variate/distributions/params/param_forms.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {

using sampling::ParamForm;
using sampling::ParamInput;

ParamInput sampling::declare_input(std::string_view name, ParamForm form) {
  if (form.kind == ParamForm::Kind::table) {
    return DiscreteTable(In<u64>::declare(name), form.method);
  }
  return ir::declare_argument(name, form.dtype);
}

Param::Param(const AnyTensor& tensor) : tensor_(std::make_shared<const AnyTensor>(tensor)) {}

Param::Param(const AnyBuffer& buffer) : Param(AnyTensor(buffer)) {}

Param Param::comptime(Number number) {
  Param param(number == 0 ? 0 : number);  // Kernels are kept by its value, and -0 equals 0.
  param.is_comptime_ = true;
  return param;
}

Param Param::read_by(Reader reader) {
  Param param;
  param.reader_ = std::move(reader);
  return param;
}

Number Param::number(SourceLine where) const {
  if (!number_) {
    throw KernelError(where,
                      "this parameter is not known until the kernel runs; read it with as<Real>(), "
                      "or give it as Param::comptime(...)");
  }
  return *number_;
}

const Shape& Param::shape() const {
  static const Shape none;
  if (array_) {
    return array_->shape();
  }
  return tensor_ ? tensor_->shape() : none;
}

Param Param::operator[](Value<u32> entry) const {
  if (!reader_) {
    throw InputError("only a sampler of vectors can take entries of its parameters");
  }
  return read_by(
      [reader = reader_, entry](ParamForm form, const std::optional<Value<u32>>& /*none*/) {
        return reader(form, entry);
      });
}

DiscreteTable Param::table(DiscreteMethod method) const {
  return std::get<DiscreteTable>(read({ParamForm::Kind::table, DType::u32, method}));
}

ParamInput Param::read(ParamForm form) const {
  if (reader_) {
    return reader_(form, std::nullopt);
  }
  if (value_) {
    return is_table() ? *value_ : sampling::value_in_form(value(), form);
  }
  if (array_ || tensor_) {
    throw InputError(
        "a kernel cannot see an Array or a tensor that it was not passed; give the draw one "
        "element as a Value, or for Weights a DiscreteTable made of their table");
  }
  return ir::constant(form.dtype, sampling::number_in_form(number(), form), SourceLine::here());
}

}  // namespace variate
