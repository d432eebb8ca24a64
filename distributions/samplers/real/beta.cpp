#include "variate/distributions/samplers/real/beta.hpp"

#include "variate/distributions/model/broadcast.hpp"

namespace variate {

std::optional<Distribution> Beta::resolve() const {
  const auto least = [](const Param& shape) {
    return shape.is_array() ? shape.array().least() : shape.number();
  };
  if (!a.is_on_host() || !b.is_on_host() || !(std::min(least(a), least(b)) < least_kept<float>)) {
    return std::nullopt;
  }
  const Shape shape = batch_shape(*this);
  std::vector<double> as;
  std::vector<double> bs;
  bool is_lifted = false;
  const Distribution all = *this;
  for (u64 place = 0; place < element_count(shape); ++place) {
    const Params numbers = set_at(all, shape, place);
    std::array pair = {static_cast<double>(numbers[0].number()),
                       static_cast<double>(numbers[1].number())};
    is_lifted = sampling::lift_tiny_shapes(pair) || is_lifted;
    as.push_back(pair[0]);
    bs.push_back(pair[1]);
  }
  if (!is_lifted) {
    return std::nullopt;
  }
  return shape.empty() ? Beta{as[0], bs[0]} : Beta{Array(as, shape), Array(bs, shape)};
}

}  // namespace variate
