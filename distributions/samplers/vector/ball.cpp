#include "variate/distributions/samplers/vector/ball.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/samplers/real/exponential.hpp"
#include "variate/distributions/samplers/real/normal.hpp"
#include "variate/distributions/samplers/vector/parts/one_word_gamma.hpp"
#include "variate/distributions/samplers/vector/parts/staged_sum.hpp"

namespace variate {
namespace {

using sampling::quads_of;

/// A uniform on (-1, 1) that is never 0.
struct SignedUnit {
  static Description describe() { return {.name = "signed_unit"}; }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const Value<Real> size = open_unit(draws[0] | 1);
    return select((draws[0] & 1) == 0, size, -size);
  }
};

/// Four entries, each of which is a uniform times the p-th root of a gamma of shape 1 + 1 / p. The
/// two are kept apart, so that no p makes either overflow. For p = 2 a normal stands for both.
template <class Real>
struct Entries {
  Line<Real> signed_parts;
  Line<Real> gammas;

  static Entries of(AnyValue packed) {
    const Line<Real> line(packed);
    const Line<Real> first = Line<Real>::generate(4, [&](int k) { return line[k]; });
    return {first, Line<Real>::generate(4, [&](int k) { return line[4 + k]; })};
  }

  AnyValue packed() const {
    return Line<Real>::generate(8, [&](int k) { return k < 4 ? signed_parts[k] : gammas[k - 4]; })
        .any();
  }
};

/// Traces both, and runs the one that the condition names.
template <class Real>
Line<Real> either(Value<bool> condition, const std::function<Line<Real>()>& if_true,
                  const std::function<Line<Real>()>& if_false) {
  Var<Line<Real>> result(Line<Real>{1, 1, 1, 1}, "result");
  if_(condition, [&] { result = if_true(); }, [&] { result = if_false(); });
  return result;
}

}  // namespace

Description Ball::describe() {
  // The rounding errors of an entry grow as 1 / p.
  static constexpr Range exponents{"0.001 or more", 0.001, range::infinity};
  return {
      .name = "ball",
      .params = {{"d", &Ball::d, sampling::vector_lengths, "the coordinates of a point"},
                 {"p", &Ball::p, exponents, "the norm's exponent; infinity gives a cube"}},
      .summary = "uniform points in the unit ball of a p-norm",
      .support = "vectors whose p-norm is at most 1, to within the rounding of their entries",
      .method = "Barthe, Guédon, Mendelson and Naor, from normals for p = 2 and else from gammas",
      .limits = "entries are about d^(-1/p), and those below the least normal number are 0",
      .own_bits = [](DType dtype) { return 4 * own_draws<1>(dtype); },
      .sample = Sample::vector,
      .length_param = "d",
      .staged_from = 9,
      .example = "d=3"};
}

void Ball::check(DType dtype) const {
  if (!p.is_on_host() || element_count(p.shape()) == 0) {
    return;
  }
  // In an Array, as in a tensor, some p may give entries that underflow.
  const Number exponent = p.is_array() ? p.array().greatest() : p.number();
  const Number typical = std::pow(static_cast<Number>(vector_length(*this)), -1 / exponent);
  require_room(dtype, std::max<Number>(typical, 0x1p-1074), 1);
}

/// A long vector's entries are drawn twice, so that none is stored.
template <class Real>
void Ball::fill_row(const Row& row) const {
  const Value<u32> quads = quads_of(row.size());
  // From 2^80 on, the ball is a cube to the last bit.
  const Value<Real> power = min(p.as<Real>(), 0x1p80).named("power");
  const Value<Real> root = (1 / power).named("root");
  const Value<bool> is_round = (power == 2).named("is_round");

  const sampling::Table entries = sampling::remembered(quads, [&](Value<u32> quad) {
    Var<Line<Real>> gammas(Line<Real>{1, 1, 1, 1}, "gammas");
    const Line<Real> signed_parts = either<Real>(
        is_round, [&] { return row.draw_four<Real>(Normal{}, quad); },
        [&] {
          gammas = row.draw_four<Real>(sampling::OneWordGamma{1 + root}, quads + quad);
          return row.draw_four<Real>(SignedUnit{}, quad);
        });
    return Entries<Real>{signed_parts, gammas}.packed();
  });
  const auto powers = [&](Value<u32> quad) {
    const Entries<Real> x = Entries<Real>::of(entries(quad));
    const auto power_of = [&](int k) {
      const Value<Real> share = flush_tiny(exp(power * log_of_normal(abs(x.signed_parts[k]))));
      // So much is lost beside the exponential, and leaves no subnormal in the sum.
      return max(x.gammas[k] * share, sizeof(Real) == 4 ? 0x1p-80 : 0x1p-200);
    };
    return either<Real>(
        is_round, [&] { return x.signed_parts * x.signed_parts * 0.5; },
        [&] { return Line<Real>::generate(4, power_of); });
  };
  const Value<Real> divisor = sampling::staged_sum<Real>(row, powers, [&](Value<Real> sum) {
    const Value<Real> total = sum + row.draw<Real>(Exponential{}, 8 * quads);
    return select(is_round, sqrt(2 * total), total);
  });

  row.stages().finish(row, sampling::Stages::Count(quads_of), [&](Value<u32> quad) {
    const Entries<Real> x = Entries<Real>::of(entries(quad));
    const auto entry = [&](int k) {
      const Value<Real> size = flush_tiny(exp(root * log_of_normal(x.gammas[k] / divisor)));
      return min(max(flush_tiny(x.signed_parts[k] * size), -1), 1);
    };
    const Line<Real> line = either<Real>(
        is_round, [&] { return x.signed_parts / divisor; },
        [&] { return Line<Real>::generate(4, entry); });
    row.store_four(0, quad, line.any());
  });
}

template void Ball::fill_row<float>(const Row&) const;
template void Ball::fill_row<double>(const Row&) const;

}  // namespace variate
