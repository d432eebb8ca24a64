#include "variate/distributions/fill/walks/turns.hpp"

#include <bit>

#include "variate/distributions/draw/retry_loop.hpp"

namespace variate::sampling {
namespace {

/// About as many as the largest GPUs hold at once.
constexpr u64 wanted_invocations = 1 << 18;

}  // namespace

u64 Turns::Rule::turns(const Launch& at) const {
  const u64 most = tuning.values_per_thread / tuning.line_size;
  const u64 enough = std::bit_floor(at.box.count() / tuning.line_size / wanted_invocations);
  return is_elastic ? std::clamp<u64>(enough, tuning.unroll, most) : most;
}

Turns::Turns(const Skeleton& skeleton)
    : rule_{skeleton.tuning(), skeleton.signature().special.is_elastic} {
  const auto turns = [rule = rule_](const Launch& at) { return rule.turns(at); };
  count_ = rule_.is_elastic ? skeleton.arguments().scalar<u32>("turns", turns) : most();
}

void Turns::for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const {
  const int unroll = rule_.tuning.unroll;
  if (!rule_.is_elastic || unroll == 1) {
    for_<u32>(0, count, Unroll{unroll}, body);
    return;
  }
  for_<u32>(0, count / unroll, [&](Value<u32> group) {
    for_<u32>(0, unroll, Unroll{unroll}, [&](Value<u32> k) { body(group * unroll + k); });
  });
}

void Turns::retry_late(int at_once, const LateRetries& retries) const {
  const int line_size = rule_.tuning.line_size;
  for_<u32>(0, (count_ - 1) / at_once + 1, [&](Value<u32> group) {
    const Value<u32> first_turn = (group * at_once).named("first_turn");
    const Value<u32> count = min(count_ - first_turn, at_once);
    Var<u64> rejected(0, "rejected");
    for_each(count, [&](Value<u32> k) {
      const Value<u32> of_line = retries.attempt(first_turn + k);
      rejected |= cast<u64>(of_line) << cast<u64>(k * line_size);
    });
    const auto make = [&](Value<u32> place, Value<u32> attempt) {
      return retries.retry(first_turn + place / line_size, place % line_size, attempt);
    };
    const auto keep = [&](Value<u32> place, AnyValue value, Value<bool> is_last) {
      retries.keep(first_turn + place / line_size, place % line_size, value, is_last);
    };
    const Value<bool> gave_up = retry_rejected<u64>(rejected, {make, keep});
    if (retries.finish) {
      retries.finish(first_turn, count, gave_up);
    }
  });
}

}  // namespace variate::sampling
