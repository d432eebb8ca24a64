#include "variate/ir/front/function.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/core/limits.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {

AnyValue trace_call(const FunctionHeader& header, std::span<const AnyValue> arguments,
                    const std::function<AnyValue(std::span<const AnyValue>)>& body, u64 address) {
  if (arguments.size() > max_call_arguments) {
    throw KernelError(header.where,
                      fmt::format("{} is given {} arguments, and {} is the limit; pass lines",
                                  in_quotes(header.name), arguments.size(), max_call_arguments));
  }
  Function signature{.name = header.name, .native = header.native};
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string name = k < header.inputs.size() ? header.inputs[k] : "x" + std::to_string(k);
    signature.inputs.push_back({name, arguments[k].type()});
  }
  Builder& builder = Builder::current(header.where);
  const u64 number = builder.add_function(signature, body, header.where, address, arguments);
  const Type type = builder.program().functions[number].result_type();
  const bool maps_f32 =
      type == Type{DType::f32} && arguments.size() == 1 && arguments[0].type() == type;
  if (header.native != Native::none && !maps_f32) {
    throw KernelError(header.where, fmt::format("{} does not map one f32 to an f32, so no device "
                                                "has it natively; leave out `native`",
                                                in_quotes(header.name)));
  }
  return builder.add({.op = Op::call, .type = type, .immediate = number, .where = header.where},
                     arguments);
}

}  // namespace variate::ir
