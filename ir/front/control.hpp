#pragma once

#include <functional>

#include "variate/ir/front/value.hpp"

namespace variate {

// Control flow that happens when the kernel runs. C++'s own `if` and `for` happen while it is
// traced, which is what comptime means here.

/// Runs `then` where the condition holds, and `otherwise` where it does not.
void if_(const Operand<bool>& condition, const std::function<void()>& then);
void if_(const Operand<bool>& condition, const std::function<void()>& then,
         const std::function<void()>& otherwise);

/// Repeats `body` until it breaks.
void loop(const std::function<void()>& body, SourceLine where = SourceLine::here());
/// Leaves the innermost loop.
void break_(SourceLine where = SourceLine::here());
/// Leaves the innermost loop if the condition holds.
void break_if(const Operand<bool>& condition);

/// Skips the rest of the innermost loop's body, and goes on with its next iteration.
void continue_(SourceLine where = SourceLine::here());
/// The same if the condition holds.
void continue_if(const Operand<bool>& condition);

/// Ends this invocation of the kernel. C++'s own `return` would only stop the tracing of a lambda.
void return_(SourceLine where = SourceLine::here());
/// The same if the condition holds.
void return_if(const Operand<bool>& condition);

/// Repeats `body` while `condition` holds, testing it before each iteration.
void while_(const std::function<Value<bool>()>& condition, const std::function<void()>& body,
            SourceLine where = SourceLine::here());

/// How many copies of a loop's body to trace. It changes speed and size, never the result.
struct Unroll {
  int copies = 1;
};

/// The most copies that an Unroll can ask for.
inline constexpr int max_unroll = 1024;

namespace ir {
/// Internal: `for_` without its types.
void counted_loop(AnyValue begin, AnyValue end, AnyValue step, Unroll unroll,
                  const std::function<void(AnyValue)>& body, SourceLine where);
/// Internal: traces a user's code so that no jump can leave it. See `Block::sealed`.
void seal(const std::function<void()>& body);
}  // namespace ir

/// Runs `body(i)` for each i from `begin` up to `end`, which is excluded, in steps of `step`. A
/// negative step counts down, and with 0 the body never runs. With comptime bounds and enough
/// copies, each i is comptime too.
template <std::integral T>
void for_(const Operand<T>& begin, const Operand<T>& end, const Operand<T>& step, Unroll unroll,
          const std::function<void(Value<T>)>& body) {
  const auto typed_body = [&](AnyValue index) { body(Value<T>(index)); };
  ir::counted_loop(begin.value, end.value, step.value, unroll, typed_body, begin.where);
}

template <std::integral T, std::convertible_to<Operand<T>> Step>
void for_(const Operand<T>& begin, const Operand<T>& end, const Step& step,
          const std::function<void(Value<T>)>& body) {
  for_<T>(begin, end, {step, begin.where}, Unroll{}, body);
}

template <std::integral T>
void for_(const Operand<T>& begin, const Operand<T>& end, Unroll unroll,
          const std::function<void(Value<T>)>& body) {
  for_<T>(begin, end, {T{1}, begin.where}, unroll, body);
}

template <std::integral T>
void for_(const Operand<T>& begin, const Operand<T>& end,
          const std::function<void(Value<T>)>& body) {
  for_<T>(begin, end, Unroll{}, body);
}

}  // namespace variate
