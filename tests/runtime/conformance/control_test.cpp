// Jumps, steps and functions with several results, against the same in plain C++.

#include <limits>
#include <numeric>

#include "tests/runtime/conformance/every_device.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

void wander_on_host(u32 n, u32& out) {
  if (n % 11 == 0) {
    return;
  }
  u32 path = n;
  for (u32 i = 0; i < 5; ++i) {
    if ((n + i) % 3 == 0) {
      continue;
    }
    for (u32 j = 0; j < n % 5; ++j) {
      if ((n + j) % 2 == 0) {
        path += 100;
        if (i == j) {
          continue;
        }
      } else if (path % 13 == 0) {
        out = path;
        return;
      }
      if (path % 7 == 0) {
        break;
      }
      path = path * 3 + j;
    }
    if (path % 4 != 0) {
      path += 1;
    } else {
      continue;
    }
    path *= 5;
  }
  if (n % 2 == 0) {
    out = 1;
    if (path % 3 == 0) {
      return;
    }
  }
  out = ~path;
}

void wander(Out<u32> out, Unroll unroll) {
  const Value<u32> n = cast<u32>(global_index());
  return_if(n % 11 == 0);
  Var<u32> path(n);
  for_<u32>(0, 5, unroll, [&](Value<u32> i) {
    continue_if((n + i) % 3 == 0);
    for_<u32>(0, n % 5, Unroll{std::min(unroll.copies, 2)}, [&](Value<u32> j) {
      const auto even = [&] {
        path += 100;
        continue_if(i == j);
      };
      const auto odd = [&] {
        if_(path % 13 == 0, [&] {
          out[n] = path;
          return_();
        });
      };
      if_((n + j) % 2 == 0, even, odd);
      break_if(path % 7 == 0);
      path = path * 3 + j;
    });
    if_(path % 4 != 0, [&] { path += 1; }, [] { continue_(); });
    path *= 5;
  });
  if_(n % 2 == 0, [&] {
    out[n] = 1;
    return_if(path % 3 == 0);
  });
  out[n] = ~path;
}

TEST_CASE("return_ and continue_ jump as C++ does, however a loop is unrolled") {
  std::vector<u32> expected(512);
  for (u32 n = 0; n < expected.size(); ++n) {
    wander_on_host(n, expected[n]);
  }
  for (const int copies : {1, 2, 5}) {
    CAPTURE(copies);
    const Kernel kernel("wander", [&](Out<u32> out) { wander(out, {copies}); });
    on_every_device([&](const Device& device) {
      const Buffer<u32> out = device.upload(std::vector<u32>(expected.size()));
      device.launch(kernel, out.size(), out);
      CHECK(out.read() == expected);
    });
  }
}

TEST_CASE("a jump on a comptime condition skips what follows it") {
  const Kernel kernel({.name = "known", .workgroup_size = 1}, [](InOut<u32> out) {
    for_<u32>(0, 6, Unroll{6}, [&](Value<u32> i) {
      continue_if(i == 1);
      return_if(i == 4);
      out[i] = 1;
    });
    out[5] = 1;
  });
  const Buffer<u32> out = reference().upload(std::vector<u32>(6));
  reference().launch(kernel, 1, out);
  CHECK(out.read() == std::vector<u32>{1, 0, 1, 1, 0, 0});
}

TEST_CASE("a whole workgroup may jump past barriers, and anyone may after the last") {
  const Kernel kernel({.name = "rounds", .workgroup_size = 40}, [](InOut<u32> out) {
    return_if(workgroup_index() == 1);
    Var<u32> turn(0);
    while_([&] { return turn < 4; },
           [&] {
             turn += 1;
             continue_if(turn == 2);
             const Value<u32> total = workgroup_reduce(turn, std::plus());
             return_if(workgroup_index() == 2 && total == 120);
             continue_if(local_index() == 7);
             out[global_index()] += total;
           });
    barrier();
    return_if(local_index() != 0);
    out[global_index()] += 1;
  });
  std::vector<u32> expected(120);
  std::fill_n(expected.begin(), 40, 320);
  std::fill_n(expected.begin() + 80, 40, 40);
  expected[0] += 1;
  expected[7] = expected[87] = 0;
  on_every_device([&](const Device& device) {
    const Buffer<u32> out = device.upload(std::vector<u32>(120));
    device.launch(kernel, 120, out);
    CHECK(out.read() == expected);
  });
}

TEST_CASE("a stream gives the same draws around a jump as inside a branch") {
  const auto walk = [](bool jumps) {
    return Kernel({.name = "walk", .workgroup_size = 32}, [=](In<u64> words, InOut<u32> out) {
      // With a key in the arguments, lavapipe 22 never finishes compiling this for WebGPU.
      const KeyArg key{words[0], words[1]};
      const Value<u64> i = global_index();
      const auto unless = [&](Value<bool> skips, const auto& jump,
                              const std::function<void()>& rest) {
        if (jumps) {
          jump(skips);
          rest();
        } else {
          if_(!skips, rest);
        }
      };
      RandomStream rng(key, i);
      const Value<u32> first = rng.next<u32>(Bits{});
      unless(first % 4 == 0, return_if, [&] {
        for_<u32>(0, 7, [&](Value<u32>) {
          const Value<u32> coin = rng.next<u32>(Bits{});
          unless(coin % 2 == 0, continue_if, [&] { out[i] += rng.next<u32>(Bits{}); });
        });
        out[i] ^= rng.next<u32>(Bits{});
      });
    });
  };
  const auto run = [](const Device& device, const Kernel& kernel) {
    const Buffer<u32> out = device.upload(std::vector<u32>(64));
    device.launch(kernel, 64, device.upload<u64>({5, 0}), out);
    return out.read();
  };
  const std::vector<u32> expected = run(reference(), walk(false));
  const Kernel jumping = walk(true);
  on_every_device([&](const Device& device) { CHECK(run(device, jumping) == expected); });
}

enum class Jump : u8 { own_continue, stray_continue, stray_break, stray_return };

template <Jump jump>
struct OddBits {
  static Description describe() {
    return {.name = "odd_bits_" + std::to_string(static_cast<int>(jump)), .output = Output::word};
  }

  Value<u32> operator()(const AnyDraws& draws) const {
    const Value<u32> word = draws.word32(0);
    Var<u32> kept(0);
    for_<u32>(0, 32, [&](Value<u32> bit) {
      continue_if(bit % 2 == 0);
      kept |= word & (1 << bit);
    });
    if (jump != Jump::own_continue) {
      (jump == Jump::stray_continue ? continue_if
       : jump == Jump::stray_break  ? break_if
                                    : return_if)(word == 0);
    }
    return kept;
  }
};

TEST_CASE("a sampler may jump within its own loops, and not out of itself") {
  const auto drawn = [](const Distribution& distribution) {
    const Kernel kernel({.name = "draws", .workgroup_size = 1}, [&](KeyArg key, Out<u32> out) {
      for_<u64>(0, out.size(), [&](Value<u64> i) { out[i] = draw<u32>(distribution, key, i); });
    });
    const Buffer<u32> out = reference().empty<u32>(64);
    reference().launch(kernel, 1, Key{.seed = 1}, out);
    const std::vector<u32> words = out.read();
    return std::accumulate(words.begin(), words.end(), 0U, std::bit_or());
  };
  CHECK(drawn(OddBits<Jump::own_continue>{}) == 0xaaaaaaaa);
  CHECK_THROWS_WITH_AS(drawn(OddBits<Jump::stray_continue>{}),
                       doctest::Contains("outside any loop"), KernelError);
  CHECK_THROWS_WITH_AS(drawn(OddBits<Jump::stray_break>{}), doctest::Contains("outside any loop"),
                       KernelError);
  CHECK_THROWS_WITH_AS(drawn(OddBits<Jump::stray_return>{}),
                       doctest::Contains("must yield a value"), KernelError);
}

/// Counts in a type that cannot wrap.
template <class T>
u32 digest_of_range(int begin, int end, int step) {
  u32 digest = 1;
  for (int i = begin; step != 0 && (step > 0 ? i < end : i > end); i += step) {
    digest = digest * 31 + static_cast<u32>(static_cast<T>(i));
  }
  return digest;
}

template <class T>
Value<u32> digest_of_loop(Value<T> begin, Value<T> end, Value<T> step, int copies) {
  Var<u32> digest(1);
  for_<T>(begin, end, step, Unroll{copies},
          [&](Value<T> i) { digest = digest * 31 + cast<u32>(i); });
  return digest;
}

template <class T>
void check_steps(const std::vector<T>& steps) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> ends = {Limits::min(), Limits::min() + 1, 9, Limits::max() - 2,
                               Limits::max()};
  std::vector<T> ranges;
  std::vector<u32> expected;
  for (const T begin : ends) {
    for (const T end : ends) {
      for (const T step : steps) {
        ranges.insert(ranges.end(), {begin, end, step});
        expected.push_back(digest_of_range<T>(begin, end, step));
      }
    }
  }
  const auto check = [&](const Device& device, const Kernel& kernel, u64 invocations) {
    const Buffer<u32> out = device.empty<u32>(expected.size());
    device.launch(kernel, invocations, device.upload(ranges), out);
    CHECK(out.read() == expected);
  };
  const Kernel at_run_time("steps", [](In<T> in, Out<u32> out) {
    const Value<u64> i = global_index();
    return_if(i >= out.size());
    out[i] = digest_of_loop<T>(in[3 * i], in[3 * i + 1], in[3 * i + 2], 3);
  });
  on_every_device([&](const Device& device) { check(device, at_run_time, expected.size()); });

  // Each bit of `known` makes one of the three comptime.
  for (const int known : {0b100, 0b110, 0b011, 0b111}) {
    for (const int copies : {1, 4}) {
      CAPTURE(known);
      CAPTURE(copies);
      const Kernel kernel({.name = "steps", .workgroup_size = 1}, [&](In<T> in, Out<u32> out) {
        for (std::size_t k = 0; k < expected.size(); ++k) {
          const auto part = [&](int place) {
            return (known >> place & 1) != 0 ? Value<T>(ranges[3 * k + place]) : in[3 * k + place];
          };
          out[k] = digest_of_loop<T>(part(0), part(1), part(2), copies);
        }
      });
      check(reference(), kernel, 1);
    }
  }
}

TEST_CASE("for_ takes any step, and never wraps round its type") {
  check_steps<i8>({-128, -100, -3, -1, 0, 1, 2, 127});
  check_steps<u8>({0, 1, 2, 7, 128, 255});
}

TEST_CASE("a function returns several results, of one type or of many") {
  const auto digits = [](Value<u32> x) {
    Var<u32> count(0);
    Var<u32> sum(0);
    for_<u32>(0, 32, 4, [&](Value<u32> shift) {
      const Value<u32> digit = (x >> shift) & 15;
      continue_if(digit == 0);
      count += 1;
      sum += digit;
    });
    return std::pair(count, sum);
  };
  const auto mixed = [](Value<u32> x) {
    return std::tuple(x % 2 == 1, cast<i8>(x), cast<u64>(x) << 31,
                      std::array{cast<f16>(x & 0xff), cast<f16>(x % 7)},
                      cast<float>(Line<u32>{x & 3, x >> 30}));
  };
  const Kernel kernel({.name = "several", .workgroup_size = 1}, [&](Value<u32> x, Out<i64> out) {
    const auto [count, sum] = call({"digits"}, digits, x);
    const auto [is_odd, byte, wide, halves, line] = call({"mixed"}, mixed, x);
    out.store_line(
        0, {cast<i64>(count), cast<i64>(sum), cast<i64>(is_odd), cast<i64>(byte), cast<i64>(wide),
            cast<i64>(halves[0]), cast<i64>(halves[1]), cast<i64>(line[0]), cast<i64>(line[1])});
  });
  CHECK(kernel.program().functions.size() == 2);
  constexpr u32 x = 0x900a00f3;
  on_every_device([&](const Device& device) {
    const Buffer<i64> out = device.empty<i64>(9);
    device.launch(kernel, 1, x, out);
    CHECK(out.read() == std::vector<i64>{4, 37, 1, -13, i64{x} << 31, 0xf3, x % 7, 3, 2});
  });
}

}  // namespace
}  // namespace variate::test
