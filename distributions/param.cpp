#include "variate/distributions/param.hpp"

#include "variate/distributions/param_forms.hpp"

namespace variate {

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

AnyValue Param::read(ParamForm form) const {
  if (reader_) {
    return reader_(form);
  }
  if (value_) {
    return value_in_form(*value_, form);
  }
  return ir::constant(form.dtype, number_in_form(number(), form), SourceLine::here());
}

}  // namespace variate
