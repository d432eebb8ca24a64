#include "variate/ir/front/function.hpp"

#include "variate/ir/builder.hpp"

namespace variate::ir {

AnyValue trace_call(const FunctionHeader& header, std::span<const AnyValue> arguments,
                    const std::function<AnyValue(std::span<const AnyValue>)>& body, u64 address) {
  Function signature{.name = header.name, .native = header.native};
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string name = k < header.inputs.size() ? header.inputs[k] : "x" + std::to_string(k);
    signature.inputs.push_back({name, arguments[k].type()});
  }
  Builder& builder = Builder::current(header.where);
  const u64 number = builder.add_function(signature, body, header.where, address);
  const Type type = builder.program().functions[number].result_type();
  return builder.add({.op = Op::call, .type = type, .immediate = number, .where = header.where},
                     arguments);
}

}  // namespace variate::ir
