#include "variate/distributions/laws/flank.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/laws/real_function.hpp"

namespace variate::sampling {
namespace {

bool is_straight(const Segment& segment) {
  return segment.power == 0 && segment.shape.coefficients.size() == 2;
}

bool meet_at_corner(const Segment& a, const Segment& b) {
  return a.to != b.from ||
         (is_straight(a) && is_straight(b) && a.mass / (a.to - a.from) != b.mass / (b.to - b.from));
}

/// The halves cannot overflow.
double between(double from, double to, double share) {
  return from + (to / 2 - from / 2) * share + (to / 2 - from / 2) * share;
}

}  // namespace

double Segment::place(double share) const {
  if (power == 0) {
    const double whole = shape(1);
    return between(from, to, shape.solve(share * whole, whole));
  }
  const double distance = exact_exp(exact_log(ends_at_pole ? 1 - share : share) / power);
  return ends_at_pole ? between(to, from, distance) : between(from, to, distance);
}

Flank::Flank(std::vector<Segment> segments, double noise)
    : segments_(std::move(segments)), noise_(noise) {
  std::erase_if(segments_, [](const Segment& segment) { return !(segment.mass > 0); });
  // Compensated summation, since a histogram may have millions of bins.
  double lost = 0;
  for (const Segment& segment : segments_) {
    const double added = segment.mass + lost;
    const double sum = before_.back() + added;
    lost = added - (sum - before_.back());
    before_.push_back(std::max(sum, before_.back()));
  }
  for (std::size_t k = 1; k < segments_.size(); ++k) {
    if (meet_at_corner(segments_[k - 1], segments_[k])) {
      corners_.push_back(before_[k] / before_.back());
    }
  }
}

double Flank::quantile(double p) const {
  const double mass = p * before_.back();
  const std::size_t k =
      std::lower_bound(before_.begin() + 1, before_.end() - 1, mass) - before_.begin() - 1;
  return segments_[k].place(std::clamp((mass - before_[k]) / segments_[k].mass, 0.0, 1.0));
}

}  // namespace variate::sampling
