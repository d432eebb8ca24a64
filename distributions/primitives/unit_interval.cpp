#include "variate/distributions/primitives/unit_interval.hpp"

#include <cmath>

#include "variate/distributions/keys/words.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate {
namespace {

template <class Real>
constexpr int digits = std::numeric_limits<Real>::digits;
template <class Real>
constexpr int word_bits = 8 * sizeof(Real);

template <class Real>
Value<Real> half_open(const Operand<WordOf<Real>>& word) {
  using Word = WordOf<Real>;
  const auto body = [](Value<Word> bits) {
    // It fits a signed integer, which CPUs convert faster.
    const auto steps = cast<std::make_signed_t<Word>>(bits >> (word_bits<Real> - digits<Real>));
    return cast<Real>(steps) * std::ldexp(1.0, -digits<Real>);
  };
  return call({ir::name_with_dtype<Real>("unit"), {"word"}}, body, word);
}

template <class Real>
Value<Real> open(const Operand<WordOf<Real>>& word) {
  const auto body = [](Value<WordOf<Real>> bits) {
    const double step = std::ldexp(1.0, -word_bits<Real>);
    return min(fma(cast<Real>(bits), step, step / 2), 1 - std::ldexp(1.0, -digits<Real>));
  };
  return call({ir::name_with_dtype<Real>("open_unit"), {"word"}}, body, word);
}

}  // namespace

Value<float> unit(const Operand<u32>& word) {
  return half_open<float>(word);
}
Value<double> unit(const Operand<u64>& word) {
  return half_open<double>(word);
}

Value<float> open_unit(const Operand<u32>& word) {
  return open<float>(word);
}
Value<double> open_unit(const Operand<u64>& word) {
  return open<double>(word);
}

}  // namespace variate
