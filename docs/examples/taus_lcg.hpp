#pragma once

// An engine of a user's own: three Tausworthe generators and a linear congruential one, combined.

#include <variate/variate.hpp>

namespace taus_lcg {

using namespace variate;

using State = Line<u32>;

/// Seeds that are only a multiple of the thread's number apart give related sequences, so each
/// thread starts from random words instead. A Tausworthe word needs a bit above those that it
/// masks.
inline State start(const KeyArg& key, Value<u64> thread) {
  return draw_line<u32>(Bits{}, key, thread, 4) | State{2, 8, 16, 0};
}

inline Value<u32> tausworthe(Value<u32> z, int a, int b, int c, u32 mask) {
  return ((z & mask) << c) ^ (((z << a) ^ z) >> b);
}

/// Takes a state and returns a state, so the order of the steps is plain to every C++ compiler.
inline State step(const State& state) {
  const auto body = [](const State& z) {
    return State{tausworthe(z[0], 13, 19, 12, 0xfffffffe), tausworthe(z[1], 2, 25, 4, 0xfffffff8),
                 tausworthe(z[2], 3, 11, 17, 0xfffffff0), z[3] * 1664525 + 1013904223};
  };
  return call({"taus_lcg_step", {"z"}}, body, state);
}

inline Value<u32> word(const State& z) {
  return z[0] ^ z[1] ^ z[2] ^ z[3];
}

}  // namespace taus_lcg
