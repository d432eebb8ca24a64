#include "variate/distributions/draw/retry_loop.hpp"

#include "variate/distributions/draw/param_guard.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {

template <class Bits>
Value<bool> retry_rejected(Value<Bits> rejected, const Retries& retries) {
  Var<Bits> pending(rejected, "pending");
  Var<u32> attempt(1, "attempt");
  Var<bool> gave_up(false, "gave_up");
  loop([&] {
    break_if(pending == 0);
    const Value<Bits> lowest = (pending & -pending).named("lowest");
    const Value<u32> place = cast<u32>(popcount(lowest - 1)).named("place");
    const Attempt again = retries.make(place, attempt);
    const Value<bool> is_last = (again.accepted || attempt == most_attempts).named("is_last");
    retries.keep(place, mark_if(!again.accepted, again.value), is_last);
    gave_up = gave_up || (is_last && !again.accepted);
    pending = select(is_last, pending ^ lowest, pending);
    attempt = select(is_last, 1, attempt + 1);
  });
  return gave_up;
}

template Value<bool> retry_rejected(Value<u32>, const Retries&);
template Value<bool> retry_rejected(Value<u64>, const Retries&);

}  // namespace variate::sampling
