#include "variate/distributions/fill/plan/arguments.hpp"

#include "variate/distributions/params/conversions.hpp"
#include "variate/distributions/params/converted_array.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::sampling {

using runtime::Argument;

AnyArray ArgumentList::buffer(std::string_view name, DType dtype, Access access, Rule rule) {
  entries_.push_back({std::move(rule)});
  return AnyArray::buffer(name, dtype, access);
}

ParamInput ArgumentList::converted(std::string_view name, const ParamUse& use) {
  add_converted(use);
  return declare_input(name, use.conversion);
}

AnyArray ArgumentList::converted_each(std::string_view name, const ParamUse& use) {
  add_converted(use);
  return AnyArray::buffer(name, use.conversion.dtype, Access::read);
}

void ArgumentList::add_converted(const ParamUse& use) {
  const auto rule = [use](const Launch& launch) -> Argument {
    const Param& param = launch.call.distribution.params()[use.param];
    if (param.is_array()) {
      // The buffer lives as long as the Array.
      return converted_array(param.array(), use.conversion, launch.call.device).argument();
    }
    return {.dtype = use.conversion.dtype, .bits = convert_number(param.number(), use.conversion)};
  };
  entries_.push_back({rule, use});
}

std::span<const Argument> ArgumentList::bind(const Launch& launch) const {
  // Converting an Array may run a signal handler, and so another fill on this thread. So the
  // thread's vector is taken away while it is being filled.
  auto& spare = runtime::per_thread<ArgumentList, std::vector<Argument>>();
  std::vector<Argument> arguments = std::move(spare);
  arguments.clear();
  arguments.reserve(256);
  for (const Entry& entry : entries_) {
    arguments.push_back(entry.rule(launch));
  }
  spare = std::move(arguments);
  return spare;
}

}  // namespace variate::sampling
