#include "variate/ir/front/value.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"

namespace variate::ir {

AnyValue expect_type(AnyValue value, Type type, SourceLine where) {
  // An unset value is reported where it is used.
  if (value.type() != type && value.type() != Type::none()) {
    throw KernelError(where, fmt::format("this value is {} where {} is needed; cast it",
                                         name_of(value.type()), name_of(type)));
  }
  return value;
}

AnyValue declare_argument(std::string_view name, DType dtype) {
  Builder& builder = Builder::current(SourceLine::here());
  const u64 number = builder.add_parameter({std::string(name), dtype, Access::scalar});
  return builder.add({.op = Op::argument, .type = {dtype}, .immediate = number});
}

SourceLine origin_of(AnyValue value) {
  const Builder& builder = Builder::current(SourceLine::here());
  return builder.function()[builder.resolve(value, SourceLine::here())].where;
}

Declaration::Declaration() : regions_before_(Builder::regions_begun()) {}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): nothing is copied.
Declaration& Declaration::operator=(const Declaration& /*other*/) {
  Builder::check_declared_inside(regions_before_);
  return *this;
}

}  // namespace variate::ir
