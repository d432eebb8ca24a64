#pragma once

#include <string>
#include <vector>

#include "variate/ir/front/function.hpp"

namespace variate::ir {

/// As in "log_f32".
template <class Real>
std::string name_with_dtype(std::string_view name) {
  return std::string(name) + "_" + std::string(name_of(dtype_of<Real>()));
}

/// Calls `body(x)` as a function of the math library. Devices approximate only in f32.
template <class Real, class Body>
auto library_call(std::string_view name, Native native, const Body& body, const Operand<Real>& x) {
  const FunctionHeader header{.name = name_with_dtype<Real>(name),
                              .inputs = {"x"},
                              .native = std::same_as<Real, float> ? native : Native::none,
                              .where = x.where};
  return call(header, body, x);
}

/// The same for two arguments, which generated source calls `inputs`.
template <class Real, class Body>
auto library_call(std::string_view name, const std::vector<std::string>& inputs, const Body& body,
                  const Operand<Real>& a, const Operand<Real>& b) {
  return call({.name = name_with_dtype<Real>(name), .inputs = inputs, .where = a.where}, body, a,
              b);
}

}  // namespace variate::ir
