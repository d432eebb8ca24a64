#include "variate/distributions/fill/plan/arguments.hpp"

#include "variate/distributions/params/conversions.hpp"
#include "variate/distributions/params/converted_array.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::sampling {

using runtime::Argument;

u32 misalignment(const Argument& buffer) {
  return runtime::address_of(buffer) % 16;
}

ParamInput ArgumentList::converted(std::string_view name, const ParamUse& use) {
  add_converted(use);
  return declare_input(name, use.conversion);
}

AnyArray ArgumentList::converted_each(std::string_view name, const ParamUse& use) {
  add_converted(use);
  return AnyArray::buffer(name, use.conversion.dtype, Access::read);
}

AnyArray ArgumentList::raw(std::string_view name, std::size_t param, DType dtype) {
  return buffer(name, dtype, Access::read, [param](const Launch& at) {
    const Param& given = at.call.distribution.params()[param];
    if (given.is_tensor()) {
      return given.tensor().buffer().argument();
    }
    const std::optional<Argument>& copy = at.call.copies[param];
    return copy ? *copy : converted_array(given.array(), std::nullopt, at.call.device).argument();
  });
}

void ArgumentList::add_converted(const ParamUse& use) {
  const auto rule = [use](const Launch& launch) -> Argument {
    const Param& param = launch.call.distribution.params()[use.param];
    if (param.is_array() || param.is_law()) {
      // The buffer lives as long as the Array, which the law keeps.
      const Array& array =
          param.is_law() ? param.law()->table(use.conversion.dtype) : param.array();
      return converted_array(array, use.conversion, launch.call.device).argument();
    }
    return {.dtype = use.conversion.dtype, .bits = convert_number(param.number(), use.conversion)};
  };
  uses_.emplace(add(rule), use);
}

}  // namespace variate::sampling
