#include "variate/distributions/laws/law.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <variant>

#include <fmt/core.h>

#include "variate/distributions/laws/integrate.hpp"
#include "variate/distributions/laws/write_table.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/params/weights.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

using sampling::Curve;
using sampling::Flank;
using sampling::Flanks;
using sampling::Segment;

using Bins = std::vector<Segment>;

void check_interval(Interval interval) {
  if (!(interval.low < interval.high)) {
    throw InputError(fmt::format("the interval from {} to {} is empty; put low below high",
                                 interval.low, interval.high));
  }
}

Flanks flanks_of(Bins bins, Interval range) {
  for (Segment& bin : bins) {
    const double from = std::clamp(bin.from, range.low, range.high);
    const double to = std::clamp(bin.to, range.low, range.high);
    if (from != bin.from || to != bin.to) {
      bin = {from, to, bin.mass * ((to / 2 - from / 2) / (bin.to / 2 - bin.from / 2))};
    }
  }
  if (std::ranges::none_of(bins, [](const Segment& bin) { return bin.mass > 0; })) {
    throw InputError(fmt::format("the histogram has no mass from {} to {}; widen the interval",
                                 range.low, range.high));
  }
  Bins mirrored(bins.rbegin(), bins.rend());
  for (Segment& bin : mirrored) {
    std::swap(bin.from, bin.to);
  }
  return {Flank(std::move(bins)), Flank(std::move(mirrored))};
}

/// Maps doubles to integers of the same order, and back.
i64 toggle_order(i64 bits) {
  return bits < 0 ? bits ^ std::numeric_limits<i64>::max() : bits;
}

/// The first double of the interval at which a condition holds that stays true from there on.
double first_where(Interval interval, const std::function<bool(double)>& holds) {
  const auto at = [](i64 rank) { return std::bit_cast<double>(toggle_order(rank)); };
  i64 low = toggle_order(std::bit_cast<i64>(interval.low));
  for (i64 high = toggle_order(std::bit_cast<i64>(interval.high)); low < high;) {
    const i64 middle = (low >> 1) + (high >> 1) + (low & high & 1);
    holds(at(middle)) ? high = middle : low = middle + 1;
  }
  return at(low);
}

/// As the catalogue does, it refuses a dtype that would cut off the tails or round away the noise.
void check_dtype(const sampling::Quantiles& quantiles, DType dtype) {
  const auto value = [&](int side, double p) {
    return quantiles.value_at(quantiles.flanks[side].quantile(p));
  };
  if (quantiles.least < quantiles.greatest) {
    require_room(dtype, 0, std::max(std::abs(value(0, 0x1p-9)), std::abs(value(1, 0x1p-9))));
  }
  if (const double range = value(1, 0x1p-32) - value(0, 0x1p-32); std::isfinite(range)) {
    NoiseCheck noise(dtype);
    noise.shows({value(0, 0.5), range / 4});
    noise.require_some();
  }
}

}  // namespace

/// A value is loc + scale * value(y), where the variable y has that form within the range.
struct Law::Definition {
  double value_at(double y) const { return loc + scale * (value ? value->at(y) : y); }

  std::variant<Curve, Bins> form;
  Interval range;
  Interval support = range;
  std::optional<RealFunction> value = {};
  double loc = 0;
  double scale = 1;
};

class Law::State final : public sampling::TableSource {
 public:
  /// A user's function is sampled at once, so that its faults show here and it is not needed later.
  explicit State(Definition definition) : definition_(std::move(definition)) {
    if (const auto* curve = std::get_if<Curve>(&definition_.form);
        curve != nullptr && curve->width == 0) {
      const ir::DefaultFloatMode float_mode;
      for_f32_ = flanks(false);
      try {
        for_f64_ = flanks(true);
      } catch (const InputError& error) {
        f64_refusal_ = error.what();
      }
    }
  }

  const Definition& definition() const { return definition_; }

  Array table(DType dtype) const override {
    const std::scoped_lock lock(mutex_);
    auto found = tables_.find(dtype);
    if (found == tables_.end()) {
      found = tables_.emplace(dtype, make_table(dtype)).first;
    }
    return found->second;
  }

 private:
  Flanks flanks(bool is_for_f64) const {
    const auto [low, high] = definition_.range;
    if (const auto* bins = std::get_if<Bins>(&definition_.form)) {
      return flanks_of(*bins, definition_.range);
    }
    return sampling::integrate(std::get<Curve>(definition_.form), low, high, is_for_f64,
                               [&](double y) { return definition_.value_at(y); });
  }

  Array make_table(DType dtype) const {
    const ir::DefaultFloatMode float_mode;
    const bool is_wide = dtype == DType::f64;
    if (is_wide && !f64_refusal_.empty()) {
      throw InputError(fmt::format("for {}, {}", dtype_text(dtype), f64_refusal_));
    }
    const std::optional<Flanks>& ready = is_wide ? for_f64_ : for_f32_;
    const Flanks own = ready ? *ready : flanks(is_wide);
    const sampling::Quantiles quantiles{own, [&](double y) { return definition_.value_at(y); },
                                        definition_.support.low, definition_.support.high};
    check_dtype(quantiles, dtype);
    return sampling::write_table(quantiles, dtype);
  }

  Definition definition_;
  std::optional<Flanks> for_f32_;
  std::optional<Flanks> for_f64_;
  std::string f64_refusal_;
  /// Recursive, since a signal handler may use the law while a table is being made.
  mutable std::recursive_mutex mutex_;
  mutable std::map<DType, Array> tables_;
};

Law::Law(Definition definition) : state_(std::make_shared<const State>(std::move(definition))) {}

Law Law::from_log_density(const RealFunction& log_density, Interval support,
                          std::vector<double> points) {
  check_interval(support);
  if (std::ranges::any_of(points, [](double x) { return std::isnan(x); })) {
    throw InputError("one of the points is not a number; leave it out");
  }
  return Law({Curve{sampling::Reading::log_density, log_density, std::move(points)}, support});
}

Law Law::from_cdf(const RealFunction& cdf, Interval support) {
  check_interval(support);
  return Law({Curve{sampling::Reading::cdf, cdf}, support});
}

Law Law::from_histogram(std::vector<double> weights, std::vector<double> edges) {
  const ir::DefaultFloatMode float_mode;
  const Weights masses(std::move(weights));
  if (edges.size() != masses.size() + 1) {
    throw InputError(fmt::format("{} weights need {} edges, not {}; give both ends of every bin",
                                 masses.size(), masses.size() + 1, edges.size()));
  }
  Bins bins;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    if (!(edges[k] < edges[k + 1]) || std::isinf(edges[k]) || std::isinf(edges[k + 1])) {
      throw InputError(fmt::format("bin {} runs from {} to {}; make the edges finite and rising", k,
                                   edges[k], edges[k + 1]));
    }
    bins.push_back({edges[k], edges[k + 1],
                    static_cast<double>(masses[k]) / static_cast<double>(masses.greatest())});
  }
  return Law({std::move(bins), {edges.front(), edges.back()}});
}

Law Law::from_standard_form(sampling::StandardForm form) {
  const ir::DefaultFloatMode float_mode;
  Definition definition{.form = Curve{sampling::Reading::log_density, form.log_density,
                                      std::move(form.points), form.width},
                        .range = form.support,
                        .value = std::move(form.value)};
  definition.support = {definition.value_at(form.support.low),
                        definition.value_at(form.support.high)};
  return Law(std::move(definition));
}

Law Law::constant(double value) {
  return Law({.form = Bins{{0, 1, 1}},
              .range = {0, 1},
              .support = {value, value},
              .loc = value,
              .scale = 0});
}

Law Law::scaled(double loc, double scale) const {
  if (scale == 0) {
    return constant(loc);
  }
  const ir::DefaultFloatMode float_mode;
  Definition definition = state_->definition();
  definition.loc = loc + scale * definition.loc;
  definition.scale *= scale;
  definition.support = {loc + scale * definition.support.low,
                        loc + scale * definition.support.high};
  return Law(std::move(definition));
}

Law Law::truncated(double low, double high) const {
  const ir::DefaultFloatMode float_mode;
  check_interval({low, high});
  Definition definition = state_->definition();
  const Interval old = definition.support;
  if (low <= old.low && high >= old.high) {
    return *this;
  }
  const auto place_of = [&](double x) {
    return definition.value ? first_where(definition.range,
                                          [&](double y) { return definition.value_at(y) >= x; })
                            : (x - definition.loc) / definition.scale;
  };
  const Interval range = {low > old.low ? place_of(low) : definition.range.low,
                          high < old.high ? place_of(high) : definition.range.high};
  if (low >= old.high || high <= old.low || !(range.low < range.high)) {
    throw InputError(
        fmt::format("the law lies from {} to {}, and has no mass from {} to {}; widen the interval",
                    old.low, old.high, low, high));
  }
  definition.range = range;
  definition.support = {std::max(low, old.low), std::min(high, old.high)};
  return Law(std::move(definition));
}

Interval Law::support() const {
  return state_->definition().support;
}

Law Law::of(const Param& param) {
  return Law(std::static_pointer_cast<const State>(param.law()));
}

Param Law::as_param() const {
  return Param::of_law(state_);
}

}  // namespace variate
