#include "variate/distributions/param.hpp"

#include "variate/distributions/param_forms.hpp"
#include "variate/distributions/weights.hpp"

namespace variate {

ParamInput declare_input(std::string_view name, ParamForm form) {
  if (form.kind == ParamForm::Kind::table) {
    return DiscreteTable(In<u64>::declare(name), form.method);
  }
  return ir::declare_argument(name, form.dtype);
}

Param::Param(const Weights& weights) : weights_(std::make_shared<const Weights>(weights)) {}

Param Param::comptime(Number number) {
  Param param(number);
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

bool Param::has_weights() const {
  return weights_ || (value_ && std::holds_alternative<DiscreteTable>(*value_));
}

u64 Param::weight_count() const {
  return weights_->size();
}

DiscreteTable Param::table(DiscreteMethod method) const {
  return std::get<DiscreteTable>(read({ParamForm::Kind::table, DType::u32, method}));
}

ParamInput Param::read(ParamForm form) const {
  if (reader_) {
    return reader_(form);
  }
  if (value_) {
    return has_weights() ? *value_ : value_in_form(std::get<AnyValue>(*value_), form);
  }
  if (weights_) {
    throw InputError(
        "a kernel cannot see Weights on the host; pass it their table, and make a "
        "DiscreteTable of that");
  }
  return ir::constant(form.dtype, number_in_form(number(), form), SourceLine::here());
}

}  // namespace variate
