#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/value.hpp"

namespace variate {

/// How a function appears in generated source.
struct FunctionHeader {
  std::string name;
  /// Names for the first inputs. The rest are numbered.
  std::vector<std::string> inputs = {};
  Native native = Native::none;
  SourceLine where = SourceLine::here();
};

namespace ir {

/// Internal: `call` without its types. `address` is that of a plain function, or 0 for a closure.
AnyValue trace_call(const FunctionHeader& header, std::span<const AnyValue> arguments,
                    const std::function<AnyValue(std::span<const AnyValue>)>& body,
                    u64 address = 0);

}  // namespace ir

/// Computes `body(arguments...)`, and keeps it a function in generated source:
///
///     call({"hypot", {"x", "y"}}, [](Value<float> x, Value<float> y) { ... }, a, b)
///
/// The arguments and the result are Values or Lines. The body may capture comptime values, and
/// calls that trace to the same code share one function. It sees nothing else of the kernel. A
/// body that is a plain function runs only once in a kernel for each header and argument types.
template <class Function, class... Arguments>
auto call(const FunctionHeader& header, const Function& body, const Arguments&... arguments) {
  const auto with_inputs = [&]<std::size_t... k>([[maybe_unused]] std::span<const AnyValue> inputs,
                                                 std::index_sequence<k...>) {
    return body(decltype(arguments.read(header.where))(inputs[k])...).read(header.where);
  };
  constexpr std::index_sequence_for<Arguments...> places;
  const auto untyped_body = [&](std::span<const AnyValue> inputs) {
    return with_inputs(inputs, places).any();
  };
  const std::vector<AnyValue> values = {arguments.read(header.where).any()...};
  using Result = decltype(with_inputs({}, places));
  u64 address = 0;
  if constexpr (std::is_function_v<Function>) {
    address = reinterpret_cast<u64>(&body);
  }
  return Result(ir::trace_call(header, values, untyped_body, address));
}

}  // namespace variate
