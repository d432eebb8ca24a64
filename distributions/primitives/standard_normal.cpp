#include "variate/distributions/primitives/standard_normal.hpp"

#include "variate/distributions/primitives/normal_table.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"

namespace variate {
namespace {

// Read as signed, the odd number `word | 1` is its distance from the nearer end of the words'
// range, and is positive in the lower half. As a float, that is the tail probability with full
// relative precision in both tails.

constexpr int cubic_terms = 4;
using Cubics = std::array<float, normal_table::cubics.size()>;

Value<float> quantile_f32(Value<u32> word) {
  // The eight binades next to the median, which hold all but one word in 256.
  constexpr TableRows likely = {.first = 22 * 8, .count = 8 * 8};
  static const auto& cubics = *new Table<float>(
      "normal_cubics", std::bit_cast<Cubics>(normal_table::cubics), cubic_terms, likely);
  constexpr u32 rows = normal_table::cubics.size() / cubic_terms;
  constexpr int bits_within_row = 20;

  const auto folded = cast<float>(bit_cast<i32>(word | 1)).named("folded");
  const auto bits = bit_cast<u32>(folded).named("bits");
  // There are 32 binades, so the low five bits of the exponent tell them apart.
  const auto c = cubics.row((bits >> bits_within_row) % rows).named("c");
  // Measured from the row's inner end, t is exact and no two terms cancel, even next to z = 0.
  const auto inner_end = bit_cast<float>(bits | ((1U << bits_within_row) - 1));
  const auto t = abs(inner_end - folded).named("t");
  const auto lower = fma(fma(fma(c[3], t, c[2]), t, c[1]), t, c[0]).named("lower");
  return bit_cast<float>(bit_cast<u32>(lower) ^ (bits & ir::FloatFormat<float>::sign));
}

/// z / x in the tails, where z is nearly linear in sqrt(w).
Value<double> tail_ratio(Value<double> w) {
  using namespace normal_table;
  const auto root = sqrt(w).named("root");
  Var<double> ratio(ir::polynomial(near_tail, root - near_tail_origin), "ratio");
  if_(root > far_tail_start, [&] { ratio = ir::polynomial(far_tail, root - far_tail_origin); });
  return ratio;
}

/// Giles's form: z / (1 - 2p) is a smooth function of w = -log(4p(1 - p)).
Value<double> quantile_f64(Value<u64> word) {
  using namespace normal_table;
  const auto odd = (word | 1).named("odd");
  // p is tail / 2^64. x is converted separately, since 1 - 2p would lose its low bits near z = 0.
  const auto tail = abs(cast<double>(bit_cast<i64>(odd))).named("tail");
  const auto x = cast<double>(bit_cast<i64>(odd ^ ir::FloatFormat<double>::sign)).named("x");
  // Scaling 4p(1 - p) centres the polynomial's argument with no subtraction.
  const auto scaled = tail * fma(tail, -centre_scale * 0x1p-126, centre_scale * 0x1p-62);
  const auto v = log_of_normal(scaled).named("v");

  Var<double> ratio(ir::polynomial(centre, v), "ratio");
  if_(v < -log_centre_scale, [&] { ratio = tail_ratio(log_centre_scale - v); });
  return x * ratio;
}

}  // namespace

Value<float> standard_normal(Value<u32> word, SourceLine where) {
  return call({.name = "standard_normal_f32", .inputs = {"word"}, .where = where}, quantile_f32,
              word);
}

Value<double> standard_normal(Value<u64> word, SourceLine where) {
  return call({.name = "standard_normal_f64", .inputs = {"word"}, .where = where}, quantile_f64,
              word);
}

}  // namespace variate
