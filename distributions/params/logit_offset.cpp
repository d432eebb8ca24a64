#include "variate/distributions/params/logit_offset.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/params/conversions.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

constexpr double largest = std::numeric_limits<double>::max();

double rounded(double x) {
  return ir::from_bits<float>(convert_number(x, {Conversion::Kind::nearest, DType::f32}));
}

Value<double> rounded(Value<double> x) {
  return cast<double>(Param(x).as<float>());
}

/// Whether f32 loses more than 2^-16 of the gap to the greatest logit. Only entries within about
/// ten temperatures of it matter, so a smaller error moves no probability by over one part in 10^4.
template <class Real>
auto loses_gap(Real x, Real greatest) {
  using std::abs;
  const Real gap = x - greatest;
  const Real error = rounded(x) - rounded(greatest) - gap;
  return gap > -std::numeric_limits<float>::max() && !(abs(error) <= abs(gap) * 0x1p-16);
}

}  // namespace

Array offset_logits(const Array& logits) {
  std::vector<double> all(logits.size());
  for (u64 k = 0; k < all.size(); ++k) {
    all[k] = static_cast<double>(logits[k]);
  }
  const u64 length = logits.shape().back();
  for (u64 start = 0; start < all.size(); start += length) {
    const std::span row = std::span(all).subspan(start, length);
    const double greatest = std::clamp(std::ranges::max(row), -largest, largest);
    if (std::ranges::any_of(row, [&](double x) { return loses_gap(x, greatest); })) {
      std::ranges::transform(row, row.begin(), [&](double x) { return x - greatest; });
    }
  }
  return Array(std::move(all));
}

bool may_need_offset(DType dtype) {
  return size_of(dtype) >= 4 && dtype != DType::f32;
}

Value<double> logit_offset(const EachLogit& each_logit,
                           const std::function<Value<double>(Value<double>)>& greatest) {
  Var<double> own_top(-largest, "own_top");
  each_logit([&](Value<double> logit) { own_top = max(own_top, logit); });
  const Value<double> top = min(greatest(own_top), largest).named("top");
  Var<bool> is_spoiled(false, "is_spoiled");
  each_logit([&](Value<double> logit) { is_spoiled |= loses_gap(logit, top); });
  return select(greatest(cast<double>(is_spoiled)) > 0, top, 0).named("offset");
}

}  // namespace variate::sampling
