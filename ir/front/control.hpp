#pragma once

#include <functional>

#include "variate/ir/front/value.hpp"

namespace variate {

// Control flow that happens when the kernel runs. C++'s own `if` and `for` happen while it is
// traced, which is what comptime means here.

void if_(const Operand<bool>& condition, const std::function<void()>& then);
void if_(const Operand<bool>& condition, const std::function<void()>& then,
         const std::function<void()>& otherwise);

/// Repeats `body` until it breaks.
void loop(const std::function<void()>& body, SourceLine where = SourceLine::here());
void break_(SourceLine where = SourceLine::here());
void break_if(const Operand<bool>& condition);

void while_(const std::function<Value<bool>()>& condition, const std::function<void()>& body,
            SourceLine where = SourceLine::here());

/// How many copies of a loop's body to trace. It changes speed and size, never the result.
struct Unroll {
  int copies = 1;
};

inline constexpr int max_unroll = 1024;

namespace ir {
void counted_loop(AnyValue begin, AnyValue end, Unroll unroll,
                  const std::function<void(AnyValue)>& body, SourceLine where);
}

/// Runs `body(i)` for each i from `begin` up to `end`, which is left out. With comptime bounds and
/// enough copies, each i is comptime too.
template <std::integral T>
void for_(const Operand<T>& begin, const Operand<T>& end, Unroll unroll,
          const std::function<void(Value<T>)>& body) {
  const auto typed_body = [&](AnyValue index) { body(Value<T>(index)); };
  ir::counted_loop(begin.value, end.value, unroll, typed_body, begin.where);
}

template <std::integral T>
void for_(const Operand<T>& begin, const Operand<T>& end,
          const std::function<void(Value<T>)>& body) {
  for_<T>(begin, end, Unroll{}, body);
}

}  // namespace variate
