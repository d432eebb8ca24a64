#pragma once

#include "variate/distributions/samplers/real/gamma.hpp"

namespace variate::sampling {

/// A standard gamma that owns no more bits than a normal, so that one row can draw both. Its second
/// word comes from the element's own sequence.
struct OneWordGamma {
  Param shape;

  static Description describe() {
    return {.name = "one_word_gamma", .params = {{"shape", &OneWordGamma::shape, range::positive}}};
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    return Gamma{shape}(draws);
  }
};

}  // namespace variate::sampling
