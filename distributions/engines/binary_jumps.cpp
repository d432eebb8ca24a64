#include "variate/distributions/engines/binary_jumps.hpp"

#include <bitset>

#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

/// A state, or a polynomial over GF(2) with its constant term in bit 0.
using BitVector = std::bitset<256>;

BitVector bits_of_words(const std::vector<u32>& words) {
  BitVector bits;
  for (std::size_t k = 0; k < words.size(); ++k) {
    bits |= BitVector(words[k]) << (32 * k);
  }
  return bits;
}

std::vector<u32> words_of_bits(const BitVector& bits, int count) {
  std::vector<u32> words(count);
  for (std::size_t k = 0; k < words.size(); ++k) {
    words[k] = static_cast<u32>(((bits >> (32 * k)) & BitVector(0xffffffff)).to_ulong());
  }
  return words;
}

int degree_of(const BitVector& bits) {
  int degree = static_cast<int>(bits.size()) - 1;
  while (degree >= 0 && !bits[degree]) {
    --degree;
  }
  return degree;
}

/// The least polynomial in `step` that takes v to zero. Gaussian elimination finds it as the first
/// linear dependence among v, step(v), step(step(v)) and so on.
BitVector annihilator(const BinaryStep& step, std::vector<u32> v) {
  struct Row {
    BitVector state;
    BitVector polynomial;
  };
  std::vector<Row> by_top_bit(BitVector().size());
  for (int power = 0;; ++power, v = step.on_host(v)) {
    Row row{bits_of_words(v), BitVector(1) << power};
    int top = degree_of(row.state);
    for (; top >= 0 && by_top_bit[top].state.any(); top = degree_of(row.state)) {
      row.state ^= by_top_bit[top].state;
      row.polynomial ^= by_top_bit[top].polynomial;
    }
    if (top < 0) {
      return row.polynomial;
    }
    by_top_bit[top] = row;
  }
}

/// These steps consist of a few irreducible blocks, and of bits that one step discards. A state
/// that is nonzero in each of those has the minimal polynomial of the whole step.
BitVector minimal_polynomial(const BinaryStep& step) {
  const BitVector found = annihilator(step, std::vector<u32>(step.words, 0xffffffff));
  const bool may_miss_forgotten_bits = found[0] && degree_of(found) < 32 * step.words;
  return may_miss_forgotten_bits ? found << 1 : found;
}

BitVector multiply_modulo(const BitVector& a, const BitVector& b, const BitVector& modulus) {
  const int degree = degree_of(modulus);
  BitVector product;
  for (int k = degree - 1; k >= 0; --k) {
    product <<= 1;
    product ^= product[degree] ? modulus : BitVector();
    product ^= b[k] ? a : BitVector();
  }
  return product;
}

/// The sum of the states k steps on, for each term x^k of the polynomial.
EngineState apply(const BinaryStep& step, int degree, const EngineState& state,
                  const Line<u32>& polynomial) {
  const auto kept_or_zero = [&](int k) { return k < step.words ? Value<u32>(0) : state[k]; };
  Var<EngineState> sum(EngineState::generate(state.size(), kept_or_zero), "sum");
  Var<Line<u32>> power(Line<u32>::generate(step.words, [&](int k) { return state[k]; }), "power");
  for_<u32>(0, degree, [&](Value<u32> term) {
    const Value<u32> mask = (0 - ((polynomial[term / 32] >> term) & 1)).named("mask");
    const Line<u32> now = power;
    const auto masked = [&](int k) { return k < step.words ? now[k] & mask : Value<u32>(0); };
    sum ^= EngineState::generate(state.size(), masked);
    power = step(now);
  });
  return sum;
}

}  // namespace

EngineState BinaryStep::operator()(const EngineState& state) const {
  std::vector<Value<u32>> linear(words);
  for (int k = 0; k < words; ++k) {
    linear[k] = state[k];
  }
  linear = in_kernel(linear);
  return EngineState::generate(state.size(),
                               [&](int k) { return k < words ? linear[k] : state[k]; });
}

Jumps binary_jumps(std::string name, BinaryStep step, int stream_power) {
  const BitVector modulus = minimal_polynomial(step);
  const int degree = degree_of(modulus);
  const int words = (degree + 31) / 32;
  const auto multiply = [&](const Jumps::Polynomial& a, const Jumps::Polynomial& b) {
    return words_of_bits(multiply_modulo(bits_of_words(a), bits_of_words(b), modulus), words);
  };
  const auto apply_to = [=](const EngineState& state, const Line<u32>& polynomial) {
    return apply(step, degree, state, polynomial);
  };
  return {std::move(name), words_of_bits(BitVector(2), words), multiply, stream_power, apply_to};
}

EngineState with_last_word(const EngineState& state, Value<u32> word) {
  return EngineState::generate(state.size(),
                               [&](int k) { return k + 1 < state.size() ? state[k] : word; });
}

}  // namespace variate
