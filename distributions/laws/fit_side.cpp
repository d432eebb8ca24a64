#include "variate/distributions/laws/fit_side.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/params/table_format.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/runtime/support/interrupt.hpp"

namespace variate::sampling {
namespace {

/// Chebyshev points, stretched so that the outer ones are the ends, and places between them.
constexpr std::array cubic_nodes = {0.0, 1.0, 0.2929, 0.7071};
constexpr std::array cubic_checks = {0.1173, 0.5, 0.8827};
constexpr std::array septic_nodes = {0.0, 1.0, 0.4005, 0.7832, 0.2168, 0.5995, 0.0761, 0.9239};
constexpr std::array septic_checks = {0.029, 0.305, 0.695, 0.971};

constexpr std::size_t most_arcs = 1 << 17;

/// How far the CDF of an arc's value may be from its key's probability.
struct Tolerance {
  explicit Tolerance(int own_bits)
      : absolute(own_bits == 64   ? 4e-13
                 : own_bits == 32 ? 6e-8
                                  : 0x1p-17),
        relative(own_bits == 64 ? 1e-7 : 1e-4) {}

  double absolute;
  double relative;
};

/// The least value of the dtype that is not below the start of a support. It is not subnormal, and
/// only a law that is a single point gives a 0 that it ends at.
double least_in(DType dtype, double low, double high) {
  const auto most = static_cast<double>(greatest(dtype));
  const auto tiny = static_cast<double>(least_positive(dtype));
  if (std::abs(low) < tiny) {
    return low < 0 || high < tiny ? 0 : tiny;
  }
  return static_cast<double>(ceiling_in(dtype, std::clamp(low, -most, most)));
}

/// The least slope of a polynomial that is sure to rise from key to key, in spite of the rounding
/// in Horner's rule. For any other it is 0.
double least_slope(const Polynomial& rise) {
  double least = rise.coefficients[1];
  double size = std::abs(least);
  for (std::size_t k = 2; k < rise.coefficients.size(); ++k) {
    const double term = static_cast<double>(k) * rise.coefficients[k];
    least += std::min(term, 0.0);
    size += std::abs(term);
  }
  return std::isfinite(size) && least >= size / 8 ? least : 0;
}

class Fitter {
 public:
  Fitter(const Quantiles& quantiles, DType dtype, bool is_upper)
      : quantiles_(quantiles),
        flank_(quantiles.flanks[is_upper ? 1 : 0]),
        dtype_(dtype),
        format_(dtype),
        tolerance_(format_.own_bits),
        sign_(is_upper ? -1 : 1),
        least_(least_in(dtype, quantiles.least, quantiles.greatest)),
        most_(-least_in(dtype, -quantiles.greatest, -quantiles.least)) {
    if (quantiles.least == quantiles.greatest) {
      least_ = most_ = quantiles.least;
    } else if (least_ > most_) {
      throw InputError(fmt::format("no {} lies in [{}, {}]; use a wider dtype", dtype_text(dtype),
                                   quantiles.least, quantiles.greatest));
    }
    if (is_upper) {
      least_ = -std::exchange(most_, -least_);
    }
  }

  FittedSide run() {
    FittedSide side{.tail_cells = tail_cells(), .least = least_, .median = value(0.5)};
    const double tail_share = probability(key_of_cell(side.tail_cells));
    for (std::size_t cell = side.tail_cells; cell < format_.cells() / 2; ++cell) {
      fit(key_of_cell(cell), std::min(key_of_cell(cell + 1) - 1, key_of(0.5)),
          side.cells.emplace_back());
    }
    bias_ = 0;
    const u64 tail_end = key_of(tail_share);
    const u64 half_binade = u64{1} << (fraction_bits() - 1);
    const double faintest = is_wide() ? 0x1p-64 : std::ldexp(0x1p-33, -TableFormat::extra_bits);
    for (u64 key = key_of(faintest); key < tail_end; key += half_binade) {
      fit(key, std::min(key + half_binade, tail_end) - 1, side.tail);
    }
    return side;
  }

 private:
  bool is_wide() const { return dtype_ == DType::f64; }
  int fraction_bits() const { return is_wide() ? 52 : 23; }

  /// The last key whose probability is not above p.
  u64 key_of(double p) const {
    const double place = TableFormat::key_scale * p + bias_;
    const u64 nearest =
        is_wide() ? std::bit_cast<u64>(place) : std::bit_cast<u32>(static_cast<float>(place));
    return probability(nearest) > p ? nearest - 1 : nearest;
  }

  double probability(u64 key) const {
    const double place =
        is_wide() ? std::bit_cast<double>(key) : std::bit_cast<float>(static_cast<u32>(key));
    return (place - bias_) / TableFormat::key_scale;
  }

  u64 key_of_cell(std::size_t cell) const {
    return key_of(0) + (cell << (fraction_bits() - format_.cell_bits));
  }

  double value_of_place(double place) const {
    const double x = sign_ * quantiles_.value_at(place);
    const bool is_tiny = std::abs(x) < least_normal();
    return std::clamp(is_tiny ? 0 : x, least_, most_);
  }

  double value(double p) const { return value_of_place(flank_.quantile(p)); }

  double least_normal() const {
    return is_wide() ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  }

  double rounded(double x) const { return is_wide() ? x : static_cast<float>(x); }

  /// How far the host's own value may be off by rounding.
  double blur(double p) const {
    const double place = flank_.quantile(p);
    const double x = value_of_place(place);
    return std::abs(value_of_place(place * (1 - 0x1p-50)) - x) + 0x1p-50 * std::abs(x);
  }

  /// 16 bits are enough where they resolve the tail's probability to 1 part in 1,000, or more
  /// finely than the dtype's own steps do. Beyond that, a value takes more.
  std::size_t tail_cells() const {
    if (format_.own_bits != 16) {
      return 1U << format_.cell_bits;
    }
    // From here on, cells start at multiples of 2^-16.
    const std::size_t fewest = 2 << format_.cell_bits;
    std::size_t cells = format_.cells() / 2 - 1;
    for (; cells > fewest; --cells) {
      const double outer = probability(key_of_cell(cells - 1));
      const double inner = probability(key_of_cell(cells));
      if (0x1p-17 <= 0.8e-3 * outer) {
        continue;
      }
      const double from = value(outer);
      const double to = value(inner);
      const double nearest = std::abs(std::clamp(0.0, from, std::max(from, to)));
      const double step = std::ldexp(
          1.0, std::ilogb(std::max(nearest, least_normal())) - (dtype_ == DType::f16 ? 10 : 7));
      if (0x1p-16 * (to - from) > step * (inner - outer)) {
        break;
      }
    }
    return cells;
  }

  void fit(u64 first, u64 last, std::vector<Arc>& arcs) {
    runtime::Interruptible::poll_at(++attempts_);
    if (attempts_ > 4 * (most_arcs + flank_.corners().size())) {
      throw InputError(
          fmt::format("the law is too rough near {:.9g} for a table of {}; smooth it, or give it "
                      "as a histogram",
                      sign_ * value(probability(first)), dtype_text(dtype_)));
    }
    std::optional<u64> cut = corner_within(first, last);
    if (!cut) {
      const double start = value(probability(first));
      const double end = value(probability(last));
      if (std::optional<Arc> arc = arc_over(first, last, start, end)) {
        arcs.push_back(*std::move(arc));
        return;
      }
      cut = start == least_ ? last_at_least(first, last) : first + (last - first) / 2;
    }
    fit(first, *cut, arcs);
    fit(*cut + 1, last, arcs);
  }

  /// The last key before the middle one of the corners that lie among those keys.
  std::optional<u64> corner_within(u64 first, u64 last) const {
    const std::vector<double>& corners = flank_.corners();
    const auto from = std::ranges::lower_bound(corners, probability(first));
    const auto to = std::ranges::lower_bound(corners, probability(last));
    return from == to ? std::nullopt : std::optional(key_of(from[(to - from) / 2]));
  }

  /// Finds where the values leave the end of the dtype's range, unless that is at once.
  u64 last_at_least(u64 first, u64 last) const {
    u64 low = first;
    for (u64 high = last; high - low > 1;) {
      const u64 middle = low + (high - low) / 2;
      (value(probability(middle)) == least_ ? low : high) = middle;
    }
    return low;
  }

  std::optional<Arc> arc_over(u64 first, u64 last, double start, double end) const {
    const double p = probability(first);
    const double width = probability(last) - p;
    const double allowed = std::min(tolerance_.absolute, tolerance_.relative * p) + flank_.noise();
    Arc arc{first, last, probability(last + 1) - p, start};
    if (rounded(end) <= rounded(start) || width <= allowed / 2) {
      arc.start = rounded(start);
      return arc;
    }
    const auto nodes = is_wide() ? std::span<const double>(septic_nodes) : cubic_nodes;
    const auto checks = is_wide() ? std::span<const double>(septic_checks) : cubic_checks;
    const auto rise_at = [&](double t) { return value(p + width * t) - start; };
    std::array<double, septic_nodes.size()> rises = {0, end - start};
    std::array<double, septic_checks.size()> checked = {};
    std::ranges::transform(nodes.subspan(2), rises.begin() + 2, rise_at);
    std::ranges::transform(checks, checked.begin(), rise_at);

    // A straight line serves where the host's rounding would only make a curve wiggle.
    for (const std::size_t count : {nodes.size(), std::size_t{2}}) {
      arc.rise = interpolate(nodes.first(count), std::span(rises).first(count)).polynomial;
      const double slope = least_slope(arc.rise);
      double error = 0;
      for (std::size_t k = 0; k < checks.size(); ++k) {
        error = std::max(error, std::abs(arc.rise(checks[k]) - checked[k]));
      }
      arc.room = slope * (allowed / width) - error;
      if (arc.room < 0) {
        arc.room += blur(p);
      }
      if (slope > 0 && arc.room >= 0) {
        return arc;
      }
    }
    return std::nullopt;
  }

  const Quantiles& quantiles_;
  const Flank& flank_;
  DType dtype_;
  TableFormat format_;
  Tolerance tolerance_;
  double sign_;
  double least_;
  double most_;
  double bias_ = TableFormat::key_bias;
  u64 attempts_ = 0;
};

}  // namespace

FittedSide fit_side(const Quantiles& quantiles, DType dtype, bool is_upper) {
  return Fitter(quantiles, dtype, is_upper).run();
}

}  // namespace variate::sampling
