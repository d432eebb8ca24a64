#include "variate/distributions/laws/panel.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "variate/distributions/laws/real_function.hpp"

namespace variate::sampling {
namespace {

/// The inner ones of 17 Chebyshev points, (1 - cos(k pi / 16)) / 2, each far from those before it.
constexpr std::array inner_shares = {0.5,    0.1464, 0.8536, 0.6913, 0.0381, 0.3087, 0.9619, 0.4025,
                                     0.7778, 0.0843, 0.9904, 0.2222, 0.5975, 0.0096, 0.9157};

/// With a larger error, the polynomial says little about what lies between the nodes.
constexpr double resolved_error = 1e-3;

bool is_singular(double log_density) {
  return !(log_density < std::numeric_limits<double>::infinity());
}

}  // namespace

std::vector<double> Panel::nodes(double low, double high) {
  std::vector<double> places = {low, high};
  for (const double share : inner_shares) {
    // In a very narrow panel, some round to the same double.
    if (const double x = low + (high - low) * share; std::ranges::count(places, x) == 0) {
      places.push_back(x);
    }
  }
  return places;
}

Panel::Panel(Reading reading, std::vector<double> nodes, std::span<const double> values)
    : reading_(reading), nodes_(std::move(nodes)), values_(values.begin(), values.end()) {
  const auto is_finite = [](double x) { return std::isfinite(x); };
  const bool has_one_singular_end =
      reading == Reading::log_density && nodes_.size() > 3 &&
      std::ranges::count_if(values_, is_finite) + 1 == std::ssize(values_) &&
      (is_singular(values_[0]) || is_singular(values_[1]));
  if (has_one_singular_end) {
    model_pole(is_singular(values_[0]) ? 0 : 1);
    return;
  }
  for (std::size_t k = 0; k < values_.size(); ++k) {
    if (std::isnan(values_[k])) {
      undefined_at_ = nodes_[k];
      values_[k] = -infinity;
    }
    level_ = std::max(level_, values_[k]);
  }
  reading == Reading::cdf ? model_cdf() : model_density();
}

bool Panel::can_split() const {
  // The power of a pole is measured between nodes, which must stay apart.
  const double least_share = has_pole() ? 0x1p-45 : 0x1p-51;
  return high() - low() > std::max({std::abs(low()), std::abs(high()), 0x1p-960}) * least_share;
}

double Panel::split_point() const {
  // A peak that only one node has seen must not be lost.
  const std::size_t top = std::ranges::max_element(values_) - values_.begin();
  const bool is_at_peak =
      reading_ == Reading::log_density && !has_pole() && top > 1 && error_ > resolved_error;
  return is_at_peak ? nodes_[top] : middle();
}

void Panel::model_density() {
  if (std::isinf(level_)) {
    log_unit_ = -infinity;
    error_ = level_ > 0 ? infinity : 0;
    return;
  }
  const double log_width = exact_log(high() - low());
  const double hidden_level = highest_hidden_level();
  log_unit_ = level_ + log_width;
  for (double& value : values_) {
    value = exact_exp(value - level_);
  }
  const auto [density, error] = interpolant(false);
  mass_ = std::max(density.integral()(1), 0.0);
  error_ = error;
  least_mass_ = std::ranges::min(values_);
  if (error > resolved_error && hidden_level > level_ + 1) {
    log_hidden_mass_ = hidden_level + log_width;
  }
}

/// Near a pole the density is a power of the distance. That covers the part which doubles cannot
/// reach, such as the 8% of beta(0.05, 0.05) that lies within 1e-16 of 1.
void Panel::model_pole(std::size_t end) {
  has_pole_at_top_ = end == 1;
  const double width = high() - low();
  level_ = values_[1 - end];
  log_unit_ = level_ + exact_log(width);
  std::vector<double> log_shares;
  for (const double x : std::span(nodes_).subspan(2)) {
    log_shares.push_back(exact_log(std::abs(x - nodes_[end]) / width));
  }
  const std::size_t nearest = std::ranges::min_element(log_shares) - log_shares.begin();
  const double slope = (values_[nearest + 2] - level_) / log_shares[nearest];
  double deviation = 0;
  for (std::size_t k = 0; k < log_shares.size(); ++k) {
    deviation = std::max(deviation, std::abs(values_[k + 2] - level_ - slope * log_shares[k]));
  }
  // A smaller power cannot be told from one whose integral is infinite.
  constexpr double least_power = 0x1p-30;
  power_ = std::max(slope + 1, least_power);
  const bool has_integral = power_ > least_power;
  mass_ = has_integral ? 1 / power_ : 1;
  error_ = has_integral ? deviation * (1 + mass_) * mass_ : infinity;
  least_mass_ = std::min(mass_, 1.0);
}

void Panel::model_cdf() {
  mass_ = values_[1] - values_[0];
  const double noise = 0x1p-49 * std::abs(values_[1]);
  error_ = std::max(interpolant(false).error - noise, 0.0);
}

/// A concave function lies below each of its chords, once that is extended beyond its ends.
double Panel::highest_hidden_level() const {
  std::vector<std::pair<double, double>> points;
  points.reserve(nodes_.size());
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    points.emplace_back(nodes_[k], values_[k]);
  }
  std::ranges::sort(points);
  const auto extended = [&](std::size_t far, std::size_t near, std::size_t next) {
    const auto [x, y] = points[near];
    const double rise =
        (y - points[far].second) * ((points[next].first - x) / (x - points[far].first));
    return std::isfinite(rise) ? y + std::max(rise, 0.0) : y;
  };
  double highest = level_;
  for (std::size_t k = 0; points.size() > 2 && k + 1 < points.size(); ++k) {
    const double from_left = k > 0 ? extended(k - 1, k, k + 1) : infinity;
    const double from_right = k + 2 < points.size() ? extended(k + 2, k + 1, k) : infinity;
    highest = std::max(highest, std::min(from_left, from_right));
    // Where one peak shows through another's tail, the function is concave only next to that node.
    if (k > 0 && points[k].second > std::max(points[k - 1].second, points[k + 1].second)) {
      highest = std::max({highest, from_left, extended(k + 1, k, k - 1)});
    }
  }
  return highest;
}

/// It goes through the nodes as they were rounded, so a narrow panel far from 0 loses nothing.
Interpolant Panel::interpolant(bool runs_down) const {
  std::vector<double> shares = nodes_;
  std::vector<double> heights = values_;
  if (runs_down) {
    std::swap(shares[0], shares[1]);
    std::swap(heights[0], heights[1]);
  }
  const double start = shares[0];
  const double first_height = heights[0];
  for (std::size_t k = 0; k < shares.size(); ++k) {
    shares[k] = std::abs(shares[k] - start) / (high() - low());
    if (reading_ == Reading::cdf) {
      heights[k] = runs_down ? first_height - heights[k] : heights[k] - first_height;
    }
  }
  return interpolate(shares, heights);
}

Segment Panel::segment(double unit, bool runs_down) const {
  Segment segment{runs_down ? high() : low(), runs_down ? low() : high(), mass_ * unit};
  if (has_pole()) {
    segment.power = power_;
    segment.ends_at_pole = has_pole_at_top_ != runs_down;
  } else if (segment.mass > 0 && error_ < mass_ / 16) {
    const Polynomial polynomial = interpolant(runs_down).polynomial;
    segment.shape = reading_ == Reading::cdf ? polynomial : polynomial.integral();
  }
  return segment;
}

}  // namespace variate::sampling
