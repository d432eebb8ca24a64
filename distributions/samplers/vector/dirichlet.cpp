#include "variate/distributions/samplers/vector/dirichlet.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "variate/distributions/model/vector_checks.hpp"
#include "variate/distributions/samplers/real/beta.hpp"
#include "variate/distributions/samplers/real/gamma.hpp"

namespace variate {
namespace {

/// Decays are kept in this unit, so that even that of the least concentration does not overflow.
constexpr double decay_unit = 256;

/// A standard exponential that owns as many bits as a gamma, so that the two can take turns.
struct Decay {
  static Description describe() { return {.name = "decay", .own_bits = own_draws<2>}; }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return standard_exponential(draws[0]);
  }
};

/// The gamma variate `value * exp(-decay * decay_unit)`, which as one number might underflow.
template <class Real>
struct Term {
  Value<Real> value;
  Value<Real> decay;
};

template <class Real>
Term<Real> draw_term(const Row& row, Value<Real> alpha, Value<u32> entry) {
  const Value<bool> is_raised = (alpha < 1).named("is_raised");
  const Value<Real> value = row.draw<Real>(Gamma{select(is_raised, alpha + 1, alpha)}, 2 * entry);
  Var<Real> decay(0, "decay");
  if_(is_raised, [&] {
    const Value<Real> rate = (1 / decay_unit) / max(alpha, least_kept<Real>);
    const Value<Real> exponential = row.draw<Real>(Decay{}, 2 * entry + 1);
    decay = select(alpha == 0, std::numeric_limits<Real>::max(), exponential * rate);
  });
  return {select(alpha == 0, 0, value), decay};
}

/// The term's value once a decay, which is no more than its own, has been taken out.
template <class Real>
Value<Real> relative_to(const Term<Real>& term, Value<Real> decay) {
  Var<Real> value(term.value, "relative");
  if_(term.decay > decay, [&] {
    const Value<Real> factor = flush_tiny(exp(min(term.decay - decay, 8) * -decay_unit));
    value = flush_tiny(term.value * factor);
  });
  return value;
}

/// Whether the dtype keeps the noise of any entry of the vector at `start`. Each entry is a beta.
bool shows_noise(const Array& alpha, u64 start, NoiseCheck& noise) {
  const auto entries = std::views::iota(start, start + alpha.shape().back());
  const Number total = sum_of_vector(alpha, start);
  return std::ranges::any_of(entries, [&](u64 k) {
    const bool varies = alpha[k] > 0 && alpha[k] < total;
    return varies && noise.shows(Beta{alpha[k], total - alpha[k]}.spread());
  });
}

}  // namespace

Description Dirichlet::describe() {
  return {.name = "dirichlet",
          .params = {{"alpha", &Dirichlet::alpha, range::non_negative,
                      "a concentration for each entry", 1}},
          .summary = "vectors of shares that sum to 1",
          .support = "each entry in [0, 1], and 0 where alpha is 0",
          .method = "gammas over their sum, with the factors that could underflow taken out",
          .limits = "a vector sums to 1 to within the rounding of its entries and of their sum",
          .own_bits = [](DType dtype) { return 2 * own_draws<2>(dtype); },
          .sample = Sample::vector,
          .shared_from = 256,
          .example = "alpha=2,3,5"};
}

void Dirichlet::check(DType dtype) const {
  NoiseCheck noise(dtype);
  bool has_noise = false;
  check_each_vector("alpha", alpha, [&](u64 start) {
    if (count_above(alpha.array(), start, 0) == 0) {
      throw InputError("is all 0; make one entry above 0");
    }
    has_noise = has_noise || shows_noise(alpha.array(), start, noise);
  });
  noise.require_some();
  const Number sum = alpha.is_array() ? alpha.array().greatest() * alpha.shape().back() : 0;
  if (const DType real = real_for(dtype); sum > greatest(real) / 4) {
    throw InputError(
        fmt::format("the sum of alpha may be {:.3g}, which is beyond what {} can compute with; {}",
                    sum, dtype_text(real),
                    sum <= greatest(DType::f64) / 4 ? "use the dtype " + dtype_text(DType::f64)
                                                    : "bring it nearer to 1"));
  }
}

std::optional<Distribution> Dirichlet::resolve() const {
  // A vector mostly shows by its first entry that it is not tiny, so this is quick.
  const auto is_tiny = [&](u64 start) {
    const u64 end = start + alpha.shape().back();
    while (start < end && alpha.array()[start] < sampling::tiny_shape) {
      ++start;
    }
    return start == end;
  };
  bool has_tiny = false;
  if (alpha.is_array() && alpha.array().least() < least_kept<float>) {
    check_each_vector("alpha", alpha, [&](u64 start) { has_tiny = has_tiny || is_tiny(start); });
  }
  if (!has_tiny) {
    return std::nullopt;
  }
  std::vector<double> all(alpha.array().size());
  for (u64 k = 0; k < all.size(); ++k) {
    all[k] = static_cast<double>(alpha.array()[k]);
  }
  bool is_lifted = false;
  for (u64 start = 0; start < all.size(); start += alpha.shape().back()) {
    is_lifted = sampling::lift_tiny_shapes(std::span(all).subspan(start, alpha.shape().back())) ||
                is_lifted;
  }
  if (!is_lifted) {
    return std::nullopt;
  }
  return Dirichlet{Array(std::move(all), alpha.shape())};
}

template <class Real>
Line<Real> sampling::DirichletPasses<Real>::term(const Row& row, const Param& alpha,
                                                 Value<u32> entry) {
  const Term<Real> drawn = draw_term(row, alpha[entry].as<Real>(), entry);
  return {drawn.value, drawn.decay};
}

template <class Real>
Line<Real> sampling::DirichletPasses<Real>::total(const Row& row, const EachTerm& each_term) {
  Var<Real> own_decay(std::numeric_limits<Real>::max(), "own_decay");
  Var<Real> own_sum(0, "own_sum");
  // Compensated summation, or many small terms would vanish beside a large one.
  Var<Real> lost(0, "lost");
  each_term([&](const Line<Real>& pair) {
    const Term<Real> term{pair[0], pair[1]};
    const Value<bool> is_first = (term.decay < own_decay).named("is_first");
    const Term<Real> lesser{select(is_first, own_sum, term.value), max(term.decay, own_decay)};
    own_decay = min(term.decay, own_decay);
    const Value<Real> share = relative_to<Real>(lesser, own_decay);
    const Value<Real> added = share + select(is_first, 0, lost);
    const auto sum = sampling::DoubleFloat<Real>::sum(select(is_first, term.value, own_sum), added);
    own_sum = sum.head;
    lost = sum.rest;
  });
  const Value<Real> decay = row.reduce<Real>(own_decay, [](auto a, auto b) { return min(a, b); });
  const Value<Real> sum = row.reduce(relative_to<Real>({own_sum, own_decay}, decay), std::plus());
  row.require(sum > 0 && sum < std::numeric_limits<Real>::max());
  return {sum, decay};
}

template <class Real>
Value<Real> sampling::DirichletPasses<Real>::share(const Line<Real>& term,
                                                   const Line<Real>& total) {
  return min(flush_tiny(relative_to<Real>({term[0], term[1]}, total[1]) / total[0]), 1);
}

template struct sampling::DirichletPasses<float>;
template struct sampling::DirichletPasses<double>;

/// The terms are drawn twice, for their sum and for their shares, so that none is stored.
template <class Real>
void Dirichlet::fill_row(const Row& row) const {
  using Passes = sampling::DirichletPasses<Real>;
  const Line<Real> total = Passes::total(row, [&](const auto& add) {
    row.for_each(row.size(), [&](Value<u32> k) { add(Passes::term(row, alpha, k)); });
  });
  row.for_each(row.size(), [&](Value<u32> k) {
    row.store(k, Passes::share(Passes::term(row, alpha, k), total));
  });
}

template void Dirichlet::fill_row<float>(const Row&) const;
template void Dirichlet::fill_row<double>(const Row&) const;

Description sampling::DirichletSlopes::describe() {
  const Description of = Dirichlet::describe();
  return {.name = "dirichlet_slopes",
          .params = {{"alpha", &DirichletSlopes::alpha, range::non_negative, "", 1}},
          .own_bits = of.own_bits,
          .sample = Sample::vector,
          .shared_from = 32};
}

template <class Real>
void sampling::DirichletSlopes::fill_row(const Row& row) const {
  row.for_each(row.size(), [&](Value<u32> k) {
    const Value<Real> shape = alpha[k].as<Real>();
    const Term<Real> term = draw_term(row, shape, k);
    const Value<Real> log_x =
        keep_finite(dtype_of<Real>(), fma(term.decay, -decay_unit, log(term.value)));
    row.store(k, keep_finite(row.dtype(),
                             select(shape == 0, 0, slope_of_log_gamma(log_x, as_shape(shape)))));
  });
}

template void sampling::DirichletSlopes::fill_row<float>(const Row&) const;
template void sampling::DirichletSlopes::fill_row<double>(const Row&) const;

}  // namespace variate
