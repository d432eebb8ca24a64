// Combined multiple recursive generators. The state is three words of each of two components, the
// oldest first. A word is the difference of the components, from 1 to the first one's modulus.
//
// MRG31k3p is from L'Ecuyer and Touzin, "Fast combined multiple recursive generators with
// multipliers of the form a = ±2^q ±2^r" (2000), and MRG32k3a from L'Ecuyer, "Good parameters and
// implementations for combined multiple recursive random number generators" (1999).

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/recurrence.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

constexpr int order = 3;
constexpr u32 default_seed = 12345;
using Words = std::array<Value<u32>, order>;

/// x[n] = a[0] x[n-3] + a[1] x[n-2] + a[2] x[n-1], modulo m = 2^width - gap.
struct Component {
  int width;
  u32 gap;
  std::array<i64, order> a;

  u32 modulus() const { return static_cast<u32>((u64{1} << width) - gap); }

  /// A smaller number that is congruent to x modulo m.
  Value<u64> fold(Value<u64> x) const { return (x >> width) * gap + (x & ((u64{1} << width) - 1)); }
  Value<u64> subtract_once(Value<u64> x) const { return select(x >= modulus(), x - modulus(), x); }
  /// Two folds bring any u64 below 2 m.
  Value<u32> reduce(Value<u64> x) const { return cast<u32>(subtract_once(fold(fold(x)))); }

  Value<u32> next(const Words& x) const {
    Value<u64> sum = 0;
    for (int k = 0; k < order; ++k) {
      sum = sum + cast<u64>(a[k] < 0 ? modulus() - x[k] : x[k]) * std::abs(a[k]);
    }
    // The sum is below 2^54, so with a small gap one fold is enough.
    return gap < 256 ? cast<u32>(subtract_once(fold(sum))) : reduce(sum);
  }

  /// The state n steps on, where x^n is `polynomial`.
  Words jump(const Words& x, const Words& polynomial) const {
    std::vector<Value<u32>> run(x.begin(), x.end());
    for (int k = 0; k < order - 1; ++k) {
      run.push_back(next({run[k], run[k + 1], run[k + 2]}));
    }
    Words result;
    for (int k = 0; k < order; ++k) {
      Value<u64> sum = 0;
      for (int term = 0; term < order; ++term) {
        sum = sum + fold(cast<u64>(polynomial[term]) * cast<u64>(run[k + term]));
      }
      result[k] = reduce(sum);
    }
    return result;
  }

  /// Multiplies on the host, modulo the characteristic polynomial, by Horner's rule in q.
  std::array<u32, order> multiply(std::span<const u32> p, std::span<const u32> q) const {
    const u64 m = modulus();
    std::array<u32, order> product{};
    for (int term = order - 1; term >= 0; --term) {
      const std::array<u32, order> old = product;
      for (int k = 0; k < order; ++k) {
        const u64 shifted = k == 0 ? 0 : old[k - 1];
        const u64 wrapped = old[order - 1] * ((m + a[k]) % m) % m;
        product[k] = static_cast<u32>((shifted + wrapped + u64{p[k]} * q[term] % m) % m);
      }
    }
    return product;
  }
};

struct Design {
  std::string_view name;
  std::array<Component, 2> components;
  int stream_power;
};

constexpr Design mrg31k3p = {
    "mrg31k3p", {{{31, 1, {129, 1 << 22, 0}}, {31, 21069, {32769, 0, 32768}}}}, 72};
constexpr Design mrg32k3a = {
    "mrg32k3a", {{{32, 209, {-810728, 1403580, 0}}, {32, 22853, {-1370589, 0, 527612}}}}, 76};

Words part(const Line<u32>& line, int component) {
  return {line[order * component], line[order * component + 1], line[order * component + 2]};
}

EngineState for_both(const std::function<Words(int)>& make) {
  const std::array both = {make(0), make(1)};
  return EngineState::generate(2 * order, [&](int k) { return both[k / order][k % order]; });
}

Jumps jumps_for(const Design& design) {
  const auto multiply = [&](const Jumps::Polynomial& p, const Jumps::Polynomial& q) {
    Jumps::Polynomial product;
    for (std::size_t c = 0; c < 2; ++c) {
      const auto words = design.components[c].multiply(std::span(p).subspan(c * order),
                                                       std::span(q).subspan(c * order));
      product.insert(product.end(), words.begin(), words.end());
    }
    return product;
  };
  const auto apply = [&](const EngineState& state, const Line<u32>& polynomial) {
    return for_both(
        [&](int c) { return design.components[c].jump(part(state, c), part(polynomial, c)); });
  };
  return {std::string(design.name), {0, 1, 0, 0, 1, 0}, multiply, design.stream_power, apply};
}

/// What the seed's two masked halves are multiplied by, and how, differs by library and engine.
enum class Seeding { rocrand_31, rocrand_32, curand };

class Mrg final : public NarrowRecurrence {
 public:
  Mrg(const Design& design, Seeding seeding)
      : design_(design), seeding_(seeding), jumps_(jumps_for(design)) {}

  EngineState start(const KeyArg& key) const override {
    const EngineState seeded = for_both([&](int c) {
      const Value<u32> outer = seed_word(design_.components[c], key.seed, c);
      return Words{outer, seed_word(design_.components[c], key.seed, 1 - c), outer};
    });
    return jumps_.skip_streams(seeded, key.stream);
  }

  EngineState step(const EngineState& state) const override {
    const auto body = [&](const EngineState& old) {
      return for_both([&](int c) {
        const Words x = part(old, c);
        return Words{x[1], x[2], design_.components[c].next(x)};
      });
    };
    return call({std::string(design_.name) + "_step", {"x"}}, body, state);
  }

  EngineState skip(const EngineState& state, Value<u64> count) const override {
    return jumps_.skip_steps(state, count);
  }

  Value<u32> output(const EngineState& state) const override {
    const Value<u32> difference = state[2] - state[5];
    return select(state[2] > state[5], difference, difference + design_.components[0].modulus());
  }

  int outputs_per_fair_word() const override { return design_.components[0].width == 32 ? 1 : 2; }

  Value<u32> fair_word(const std::vector<Value<u32>>& outputs) const override {
    const Value<u32> z = outputs[0] - 1;
    if (outputs.size() == 2) {
      return ((z >> 15) << 16) | ((outputs[1] - 1) >> 15);
    }
    // Stretched over all the words, so that the 209 missing ones are not cut from one tail.
    return z + mul_hi(z, design_.components[0].gap + 1);
  }

  bool is_dead_seed(u64 seed) const override {
    const auto is_dead = [&](const Component& component) {
      const u64 masked = seed ^ seed_masks;
      return vanishes(component.modulus(), masked & 0xffffffff, seed) &&
             vanishes(component.modulus(), masked >> 32, seed);
    };
    return seed != 0 && (is_dead(design_.components[0]) || is_dead(design_.components[1]));
  }

 private:
  static constexpr u64 seed_masks = 0xaaaaaaaa55555555;

  /// Whether `seed_word` is 0 for that masked half.
  bool vanishes(u64 m, u64 x, u64 seed) const {
    switch (seeding_) {
      case Seeding::curand: return x % m == 0;
      case Seeding::rocrand_31: return x * seed % m == 0;
      case Seeding::rocrand_32: break;
    }
    return ((((x >> 17) * seed % m) << 17) + (x & 0x1ffff) * seed % m) % m == 0;
  }

  Value<u32> seed_word(const Component& component, Value<u64> given, int half) const {
    const Value<u64> seed = select(given == 0, default_seed, given);
    const Value<u64> x = ((seed ^ seed_masks) >> (32 * half)) & 0xffffffff;
    switch (seeding_) {
      case Seeding::curand:
        return select(given == 0, default_seed, component.reduce(x * default_seed));
      case Seeding::rocrand_31: return component.reduce(x * seed);
      case Seeding::rocrand_32: break;
    }
    return component.reduce(overflowing_product(component, x, seed) & 0xffffffff);
  }

  /// x * seed modulo m for a seed below 2^32. For a larger one rocRAND's partial products overflow
  /// and its reductions fall short, and equal streams need the same to happen here.
  static Value<u64> overflowing_product(const Component& component, Value<u64> x, Value<u64> seed) {
    const auto shrink = [&](Value<u64> y) {
      y = component.fold(y);
      return component.subtract_once(component.gap < 256 ? y : component.fold(y));
    };
    return shrink((shrink((x >> 17) * seed) << 17) + shrink((x & 0x1ffff) * seed));
  }

  const Design& design_;
  Seeding seeding_;
  Jumps jumps_;
};

template <const Design& design, Seeding seeding>
const Recurrence& the_mrg() {
  static const auto& recurrence = *new Mrg(design, seeding);
  return recurrence;
}

}  // namespace

const Engine mrg31k3p_engine =
    sequential_engine("mrg31k3p", "sequential, as in rocRAND; words from 1 to 2^31 - 1",
                      the_mrg<mrg31k3p, Seeding::rocrand_31>);
const Engine mrg32k3a_engine =
    sequential_engine("mrg32k3a", "sequential, as in rocRAND; words from 1 to 2^32 - 209",
                      the_mrg<mrg32k3a, Seeding::rocrand_32>);
const Engine mrg32k3a_curand_engine = sequential_engine(
    "mrg32k3a_curand", "mrg32k3a, seeded as in cuRAND", the_mrg<mrg32k3a, Seeding::curand>);

}  // namespace variate
