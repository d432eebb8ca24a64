#include "variate/distributions/laws/integrate.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include <fmt/core.h>

#include "variate/runtime/support/interrupt.hpp"

namespace variate::sampling {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double farthest = 0x1p1022;
constexpr std::size_t most_panels = 1 << 15;
/// A law that is searched has at least so many panels across its bulk, to find narrow peaks.
constexpr double probes = 256;

/// How far one panel's mass may be off.
struct Tolerance {
  /// As a share of all the mass.
  double absolute;
  /// As a share of the tail that it is in.
  double relative;
  /// A share of all the mass that is too small for any word to show.
  double negligible;
  /// The most that may lie between a few neighbouring doubles, if it cannot be modelled.
  double unresolved;
};

constexpr Tolerance for_f32{1e-9, 1e-5, 0x1p-55, 1e-8};
constexpr Tolerance for_f64{3e-14, 1e-8, 0x1p-74, 1e-9};

class Integrator {
 public:
  Integrator(const Curve& curve, double low, double high, const Tolerance& tolerance,
             const std::function<double(double)>& shown)
      : curve_(curve), low_(low), high_(high), tolerance_(tolerance), shown_(shown) {}

  Flanks run() {
    for (Stretches fresh = first_stretches(); !fresh.empty(); fresh = refinements()) {
      runtime::Interruptible::poll();
      add(fresh);
    }
    is_cdf() ? check_cdf() : check_density();
    return {flank(false), flank(true)};
  }

 private:
  using Stretches = std::vector<std::pair<double, double>>;

  struct Weighed {
    double mass() const { return panel.mass() * unit; }

    Panel panel;
    /// The panel's unit, over exp(log_reference_). It is negative until it is computed.
    double unit = -1;
  };

  bool is_cdf() const { return curve_.reading == Reading::cdf; }
  bool is_searched() const { return curve_.width == 0; }

  [[noreturn]] void refuse(std::string_view fault, double place, std::string_view cure) const {
    throw InputError(fmt::format("the {} {} {:.9g}; {}", is_cdf() ? "CDF" : "density", fault,
                                 shown_(place), cure));
  }

  [[noreturn]] void refuse_pole(const Panel& panel) const {
    refuse("has a pole that is no power above -1 at",
           panel.segment(1, false).ends_at_pole ? panel.high() : panel.low(),
           "its integral may be infinite, so keep the support away from it");
  }

  Stretches first_stretches() const {
    std::vector<double> edges = curve_.points;
    edges.insert(edges.end(), {low_, 0, high_});
    for (int step = is_searched() ? -16 : 0; step <= (is_searched() ? 32 : 1); ++step) {
      const double distance = std::ldexp(is_searched() ? 1 : 2 * curve_.width, step);
      edges.insert(edges.end(), {-distance, distance});
    }
    std::erase_if(edges, [&](double x) { return std::isinf(x) || x < low_ || x > high_; });
    std::ranges::sort(edges);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    if (edges.size() == 1) {
      return {beyond(edges.front(), std::isinf(high_))};
    }
    Stretches stretches;
    for (std::size_t k = 1; k < edges.size(); ++k) {
      stretches.emplace_back(edges[k - 1], edges[k]);
    }
    return stretches;
  }

  /// The next stretch toward an infinite end.
  std::pair<double, double> beyond(double edge, bool is_up) const {
    const double length =
        std::min(2 * std::abs(edge) + (is_searched() ? 1 : curve_.width), farthest);
    return is_up ? std::pair(edge, edge + length) : std::pair(edge - length, edge);
  }

  /// Samples all the stretches in one call of the function.
  void add(const Stretches& stretches) {
    std::vector<std::vector<double>> nodes;
    std::vector<double> values;
    for (const auto& [low, high] : stretches) {
      std::ranges::copy(nodes.emplace_back(Panel::nodes(low, high)), std::back_inserter(values));
    }
    curve_.function.apply(values);
    const std::ptrdiff_t kept = std::ssize(panels_);
    std::span<const double> rest = values;
    for (std::vector<double>& own : nodes) {
      const std::size_t count = own.size();
      const Panel& panel =
          panels_.emplace_back(Panel(curve_.reading, std::move(own), rest.first(count))).panel;
      if (is_cdf()) {
        check_cdf(panel, rest.first(count));
      }
      rest = rest.subspan(count);
    }
    const auto start = std::make_move_iterator(panels_.begin());
    std::vector<Weighed> merged;
    merged.reserve(panels_.size());
    std::merge(start, start + kept, start + kept, start + std::ssize(panels_),
               std::back_inserter(merged),
               [](const Weighed& a, const Weighed& b) { return a.panel.low() < b.panel.low(); });
    panels_ = std::move(merged);
    weigh();
  }

  void weigh() {
    double highest = -infinity;
    for (const Weighed& each : panels_) {
      highest = std::max(highest, each.panel.log_unit());
    }
    const bool has_moved = std::isfinite(highest) && std::abs(highest - log_reference_) > 64;
    log_reference_ = has_moved ? highest : log_reference_;
    total_ = 0;
    for (Weighed& each : panels_) {
      if (has_moved || each.unit < 0) {
        each.unit = exact_exp(each.panel.log_unit() - log_reference_);
      }
      total_ += std::max(each.mass(), 0.0);
    }
  }

  /// Takes out the panels that must be split, and returns their halves and any new ends, in order.
  Stretches refinements() {
    const std::optional<std::pair<double, double>> lower = extension(false);
    const std::optional<std::pair<double, double>> upper = extension(true);
    const double widest = is_searched() ? (place_with(0.999) - place_with(0.001)) / probes : 0;
    const double log_negligible = exact_log(tolerance_.negligible * total_) + log_reference_;
    Stretches fresh(lower ? 1 : 0, lower.value_or(std::pair(0.0, 0.0)));
    // Summed from its own end, each tail keeps its precision.
    std::vector<double> after(panels_.size());
    for (std::size_t k = panels_.size() - 1; k > 0; --k) {
      after[k - 1] = after[k] + panels_[k].mass();
    }
    std::vector<Weighed> kept;
    double before = 0;
    for (std::size_t k = 0; k < panels_.size(); ++k) {
      const Panel& panel = panels_[k].panel;
      const double tail = std::min(before, after[k]);
      const double mass = panels_[k].mass();
      before += mass;
      const bool is_probed = !is_searched() || panel.has_pole() || tail + mass <= 0.001 * total_ ||
                             (mass <= total_ / probes && panel.high() - panel.low() <= widest);
      const bool may_hide_peak = is_searched() && panel.log_hidden_mass() > log_negligible;
      if (panel.can_split() && (!is_probed || may_hide_peak || !is_accurate(panels_[k], tail))) {
        if (panel.has_pole() && std::isinf(panel.error()) && panels_.size() > most_panels / 8) {
          refuse_pole(panel);
        }
        fresh.emplace_back(panel.low(), panel.split_point());
        fresh.emplace_back(panel.split_point(), panel.high());
      } else {
        kept.push_back(std::move(panels_[k]));
      }
    }
    if (kept.size() + fresh.size() > most_panels) {
      refuse("is too rough or too noisy to invert, as near", fresh[fresh.size() / 2].first,
             "compute it in double precision without large terms that cancel, sample a narrower "
             "dtype, or give it as a histogram");
    }
    if (upper) {
      fresh.push_back(*upper);
    }
    panels_ = std::move(kept);
    return fresh;
  }

  bool is_accurate(const Weighed& each, double tail) const {
    const double in_tail = tolerance_.relative * (tail + each.panel.least_mass() * each.unit) +
                           tolerance_.negligible * total_;
    return std::isfinite(each.panel.error()) &&
           each.panel.error() * each.unit <= std::min(tolerance_.absolute * total_, in_tail);
  }

  /// The middle of the panel that has that share of the mass before it.
  double place_with(double share) const { return panel_with(share).middle(); }

  const Panel& panel_with(double share) const {
    double left = share * total_;
    for (const Weighed& each : panels_) {
      left -= each.mass();
      if (left <= 0) {
        return each.panel;
      }
    }
    return panels_.back().panel;
  }

  /// The next stretch toward that end, if it is infinite and mass may be left there.
  std::optional<std::pair<double, double>> extension(bool is_up) const {
    if (!std::isinf(is_up ? high_ : low_)) {
      return std::nullopt;
    }
    const auto& [panel, unit] = is_up ? panels_.back() : panels_.front();
    const double edge = is_up ? panel.high() : panel.low();
    const double cdf = is_up ? panel.level() : panel.level() - panel.mass();
    // A heavy tail has many times the mass of its last panel left.
    const double left =
        is_cdf() ? (is_up ? 1 - cdf - 0x1p-50 : cdf)
                 : unit * 64 * std::max(std::abs(edge) / (panel.high() - panel.low()), 1.0);
    const bool is_last = std::abs(edge) >= farthest;
    if (left <= (is_last ? 30 * tolerance_.absolute : tolerance_.negligible) * total_) {
      return std::nullopt;
    }
    if (is_last && is_cdf()) {
      refuse(fmt::format("is still {} at", cdf), edge, "it must rise from 0 to 1");
    }
    if (is_last) {
      refuse("still has mass to come at", edge,
             "its integral is infinite or its tail too heavy, so end the support sooner");
    }
    return beyond(edge, is_up);
  }

  void check_cdf(const Panel& panel, std::span<const double> values) const {
    constexpr double slack = 0x1p-40;
    if (!std::isnan(panel.undefined_at())) {
      refuse("is not a number at", panel.undefined_at(), "mend it there, or narrow the support");
    }
    const auto [least, greatest] = std::ranges::minmax(values);
    if (least < -slack || greatest > 1 + slack) {
      refuse(fmt::format("is {} near", least < -slack ? least : greatest), panel.middle(),
             "it must rise from 0 to 1, so mend it or narrow the support");
    }
    if (least < values[0] - 30 * tolerance_.absolute ||
        greatest > values[1] + 30 * tolerance_.absolute) {
      refuse("falls near", panel.middle(), "it must rise from 0 to 1, so mend it there");
    }
  }

  void check_cdf() const {
    if (!(total_ > 0x1p-11 * panels_.back().panel.level())) {
      refuse(fmt::format("rises by only {:.3g} up to", total_), panels_.back().panel.high(),
             "its rounding hides the tails there, so give the log density instead");
    }
  }

  void check_density() const {
    if (!(total_ > 0)) {
      throw InputError(
          "the density is 0 or not a number wherever it was tried; narrow the support, or list a "
          "place that has mass among the points");
    }
    const double faint = panel_with(0.5).level() - 30;
    for (const auto& [panel, unit] : panels_) {
      // Far out, a formula may overflow where the density has long been negligible.
      if (!std::isnan(panel.undefined_at()) && panel.level() > faint) {
        refuse("is not a number at", panel.undefined_at(), "mend it there, or narrow the support");
      }
      if (panel.has_pole() && !(panel.error() * unit <= 30 * tolerance_.absolute * total_)) {
        refuse_pole(panel);
      }
      if (!panel.has_pole() && !panel.can_split() &&
          (std::isinf(panel.error()) || unit > tolerance_.unresolved * total_)) {
        refuse("changes faster than doubles can follow near", panel.middle(),
               "list a pole among the points, or shift a narrow peak to 0");
      }
    }
  }

  Flank flank(bool runs_down) const {
    std::vector<Segment> segments;
    segments.reserve(panels_.size());
    for (const auto& [panel, unit] : panels_) {
      segments.push_back(panel.segment(unit, runs_down));
    }
    if (runs_down) {
      std::ranges::reverse(segments);
    }
    const Panel& outer = (runs_down ? panels_.back() : panels_.front()).panel;
    const double rounding = is_cdf() ? 0x1p-48 * std::abs(outer.level()) / total_ : 0;
    return Flank(std::move(segments), rounding + 16 * tolerance_.negligible);
  }

  const Curve& curve_;
  double low_;
  double high_;
  Tolerance tolerance_;
  const std::function<double(double)>& shown_;
  /// In rising order.
  std::vector<Weighed> panels_;
  double log_reference_ = 0;
  double total_ = 0;
};

}  // namespace

Flanks integrate(const Curve& curve, double low, double high, bool is_for_f64,
                 const std::function<double(double)>& shown) {
  return Integrator(curve, low, high, is_for_f64 ? for_f64 : for_f32, shown).run();
}

}  // namespace variate::sampling
