#include "variate/ir/front/function.hpp"

#include <algorithm>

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

Values trace_call_of_several(const FunctionHeader& header, std::span<const AnyValue> arguments,
                             const std::function<Values(std::span<const AnyValue>)>& body) {
  Values results;
  bool is_mixed = false;
  const auto packed_body = [&](std::span<const AnyValue> inputs) {
    results = body(inputs);
    is_mixed = std::ranges::any_of(results, [&](AnyValue each) {
      return each.type().scalar != results.front().type().scalar;
    });
    Values scalars;
    for (const AnyValue result : results) {
      for (const AnyValue scalar : elements_of(result)) {
        if (is_mixed) {
          std::ranges::transform(to_words(scalar), std::back_inserter(scalars), &Value<u32>::any);
        } else {
          scalars.push_back(scalar);
        }
      }
    }
    if (scalars.size() > max_line_size) {
      throw KernelError(header.where,
                        fmt::format("{} returns {} scalars, or 32-bit words if their types differ, "
                                    "and {} is the limit; split it, or call it without `call`",
                                    in_quotes(header.name), scalars.size(), max_line_size));
    }
    return make_line(scalars, header.where);
  };
  const Values packed = elements_of(trace_call(header, arguments, packed_body));
  auto next = packed.begin();
  for (AnyValue& result : results) {
    const DType dtype = result.type().scalar;
    Values scalars(result.type().width);
    for (AnyValue& scalar : scalars) {
      const auto end = next + (is_mixed ? words_in(dtype) : 1);
      scalar = is_mixed ? from_words(dtype, std::vector<Value<u32>>(next, end)) : *next;
      next = end;
    }
    result = make_line(scalars, header.where);
  }
  return results;
}

}  // namespace variate::ir
