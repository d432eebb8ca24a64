#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/values.hpp"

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

/// Internal: the same for several results, which the function returns in one line.
Values trace_call_of_several(const FunctionHeader& header, std::span<const AnyValue> arguments,
                             const std::function<Values(std::span<const AnyValue>)>& body);

}  // namespace ir

/// Computes `body(arguments...)`, and keeps it a function in generated source:
///
///     call({"hypot", {"x", "y"}}, [](Value<float> x, Value<float> y) { ... }, a, b)
///
/// The arguments are Values or Lines. So is the result, or it is a pair, tuple or array of them
/// with up to 16 scalars in all. The body may capture comptime values, and calls that trace to the
/// same code share one function. It sees nothing else of the kernel. A body that is a plain
/// function with one result runs only once in a kernel for each header and argument types.
template <class Function, class... Arguments>
auto call(const FunctionHeader& header, const Function& body, const Arguments&... arguments) {
  const auto with_inputs = [&]<std::size_t... k>([[maybe_unused]] std::span<const AnyValue> inputs,
                                                 std::index_sequence<k...>) {
    return ir::read_all(body(decltype(arguments.read(header.where))(inputs[k])...), header.where);
  };
  constexpr std::index_sequence_for<Arguments...> places;
  const std::vector<AnyValue> values = {arguments.read(header.where).any()...};
  using Result = decltype(with_inputs({}, places));
  if constexpr (ir::TupleLike<Result>) {
    const auto untyped_body = [&](std::span<const AnyValue> inputs) {
      return ir::flatten(with_inputs(inputs, places), header.where);
    };
    return ir::unflatten<Result>(ir::trace_call_of_several(header, values, untyped_body));
  } else {
    const auto untyped_body = [&](std::span<const AnyValue> inputs) {
      return with_inputs(inputs, places).any();
    };
    u64 address = 0;
    if constexpr (std::is_function_v<Function>) {
      address = reinterpret_cast<u64>(&body);
    }
    return Result(ir::trace_call(header, values, untyped_body, address));
  }
}

}  // namespace variate
