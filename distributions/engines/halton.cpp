// Halton's sequence. Dimension k writes the point's number in the k-th prime base, and mirrors its
// digits about the radix point.

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <ranges>
#include <vector>

#include <fmt/core.h>

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/device_table.hpp"
#include "variate/distributions/engines/points.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

using sampling::Coordinate;
using sampling::DeviceTable;
using sampling::PointSet;

/// The number of primes below 2^16. In those bases a product of two digits fits in a u32, and the
/// mirrored digits of a point below 2^48 fit in a u64.
constexpr u64 max_dimensions = 6542;
constexpr int point_bits = 48;

/// The table has lines of four words. A dimension's first has its base and 2^32 / base, and its
/// line m has 2^128 / base^m, each rounded down.
constexpr u32 lines_per_dimension = point_bits + 1;

std::vector<u32> first_primes(u64 count) {
  std::vector<u32> primes;
  for (u32 number = 2; primes.size() < count; ++number) {
    const auto stop = std::ranges::find_if(
        primes, [&](u32 prime) { return prime * prime > number || number % prime == 0; });
    if (stop == primes.end() || *stop * *stop > number) {
      primes.push_back(number);
    }
  }
  return primes;
}

std::vector<u32> halton_table(u64 dimensions) {
  std::vector<u32> table;
  for (const u32 base : first_primes(dimensions)) {
    table.insert(table.end(), {base, static_cast<u32>((u64{1} << 32) / base), 0, 0});
    std::array<u32, 5> weight = {0, 0, 0, 0, 1};
    for (u32 line = 1; line < lines_per_dimension; ++line) {
      u64 rest = 0;
      for (u32& word : std::views::reverse(weight)) {
        rest = rest << 32 | word;
        word = static_cast<u32>(rest / base);
        rest %= base;
      }
      table.insert(table.end(), weight.begin(), weight.end() - 1);
    }
  }
  return table;
}

class Base {
 public:
  struct Parts {
    Value<u32> quotient;
    Value<u32> remainder;
  };

  explicit Base(const Line<u32>& line) : number_(line[0].named("base")), reciprocal_(line[1]) {}

  Value<u32> number() const { return number_; }

  Parts divide(Value<u32> x) const {
    // The estimate falls short by at most 1.
    const Value<u32> estimate = mul_hi(x, reciprocal_);
    const Value<u32> excess = x - estimate * number_;
    return {estimate + cast<u32>(excess >= number_), min(excess, excess - number_)};
  }

 private:
  Value<u32> number_;
  Value<u32> reciprocal_;
};

/// Permutes each digit in turn as (factor * digit + shift) % base, with a factor and a shift of its
/// place's own. The shifts are the digits of a random fraction, so what is left of that fraction is
/// what all the leading zeros of a point's number become.
class DigitScramble {
 public:
  explicit DigitScramble(const KeyArg& seeds)
      : shifts_(seeds.seed, "shifts"),
        factors_(low_half(seeds.stream), "factors"),
        increment_(high_half(seeds.stream) | 1) {}

  Value<u32> next(const Base& base, Value<u32> digit) {
    const Value<u64> low = cast<u64>(low_half(shifts_)) * cast<u64>(base.number());
    const Value<u64> high = cast<u64>(high_half(shifts_)) * cast<u64>(base.number()) + (low >> 32);
    shifts_ = join_halves(low_half(low), low_half(high));
    factors_ = factors_ * 0x2c9277b5U + increment_;
    const Value<u32> factor = mul_hi(factors_.read(), base.number() - 1) + 1;
    return base.divide(factor * digit + high_half(high)).remainder;
  }

  Value<u64> tail() const { return shifts_; }

 private:
  Var<u64> shifts_;
  Var<u32> factors_;
  Value<u32> increment_;
};

class HaltonPoints final : public PointSet {
 public:
  std::string_view use_in_kernel() const override { return "a buffer that it has filled"; }

  void check(const Request& request) const override {
    if (request.directions) {
      throw InputError(fmt::format("{} takes no direction vectors; leave them out, or use sobol64",
                                   request.engine.name));
    }
    if (request.dimensions > max_dimensions) {
      throw InputError(fmt::format(
          "Halton points have 1 to {} dimensions, not {}; give the size as points x dimensions",
          max_dimensions, request.dimensions));
    }
  }

  Buffer<u32> table(const Request& request, const Device& device) const override {
    // Sizes are rounded up, so few tables are ever kept.
    const u64 count = std::min(std::bit_ceil(request.dimensions), max_dimensions);
    const std::scoped_lock lock(mutex_);
    return tables_.try_emplace(count, [count] { return halton_table(count); })
        .first->second.on(device);
  }

  Coordinate at(const Axis& axis, Value<u64> point) const override {
    const auto line = [&](Value<u32> number) {
      return axis.table.load_line(4 * (axis.dimension * lines_per_dimension + number), 4);
    };
    const Base base(line(0));
    const Value<u64> wide_base = cast<u64>(base.number());
    std::optional<DigitScramble> scramble;
    if (axis.engine.is_scrambled) {
      scramble.emplace(mixing::derive(axis.key, cast<u64>(axis.dimension), mixing::for_seeding));
    }

    Var<u64> mirrored(0, "mirrored");
    Var<u32> digits(0, "digits");
    const auto append = [&](Value<u32> digit) {
      mirrored = mirrored * wide_base + cast<u64>(scramble ? scramble->next(base, digit) : digit);
      digits += 1;
    };
    Var<u64> long_rest(point, "long_rest");
    while_([&] { return high_half(long_rest) != 0; },
           [&] {
             const Value<u64> quotient = long_rest / wide_base;
             append(low_half(long_rest - quotient * wide_base));
             long_rest = quotient;
           });
    Var<u32> rest(low_half(long_rest), "rest");
    loop([&] {
      const Base::Parts parts = base.divide(rest);
      append(parts.remainder);
      rest = parts.quotient;
      break_if(parts.quotient == 0);
    });

    const Line<u32> weight = line(min(digits.read(), point_bits));
    const Value<u64> step = join_halves(weight[2], weight[3]).named("step");
    const Value<u64> below =
        mirrored * step + mul_hi(mirrored.read(), join_halves(weight[0], weight[1]));
    // A plain coordinate is rounded up, so that 1/3 lies in the second third.
    const Value<u64> x = below + (scramble ? mul_hi(scramble->tail(), step)
                                           : cast<u64>(base.number() != 2 && point != 0));
    return {low_half(x), high_half(x)};
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<u64, DeviceTable> tables_;
};

const PointSet& halton_points() {
  // Never destroyed: at exit, a driver may already be gone.
  static const auto& points = *new HaltonPoints;
  return points;
}

constexpr Engine described(std::string_view name, std::string_view summary, bool is_scrambled) {
  return {.name = name,
          .summary = summary,
          .kind = Engine::Kind::quasi,
          .word = DType::u64,
          .length_bits = point_bits,
          .is_scrambled = is_scrambled,
          .points = halton_points};
}

}  // namespace

const Engine halton_engine =
    described("halton", "quasi-random, in prime bases; the size is points x dimensions", false);
const Engine scrambled_halton_engine =
    described("scrambled_halton", "halton, with its digits permuted by the key", true);

}  // namespace variate
