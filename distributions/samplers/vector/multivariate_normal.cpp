#include "variate/distributions/samplers/vector/multivariate_normal.hpp"

#include <cmath>

#include "variate/distributions/params/covariance.hpp"
#include "variate/distributions/samplers/real/normal.hpp"

namespace variate {

Description MultivariateNormal::describe() {
  return {.name = "multivariate_normal",
          .params = {{"mean", &MultivariateNormal::mean, range::finite, "each entry's mean", 1},
                     {"cov", &MultivariateNormal::cov, range::finite,
                      "the covariances: symmetric and positive semidefinite", 2}},
          .summary = "vectors of correlated normals",
          .support = "all vectors, or those of a subspace if cov is singular",
          .method = "normals times a pivoted Cholesky factor, which is made on the host",
          .limits = "at most 4,096 entries; a sample costs their number squared",
          .sample = Sample::vector,
          .shared_from = 256,
          .example = "mean=1,0 cov=2,1,1,3"};
}

void MultivariateNormal::check(DType dtype) const {
  covariance_factor(cov.array());
  if (cov.array().size() == 0) {
    return;
  }
  const Number deviation = std::sqrt(std::max(cov.array().greatest(), Number{0}));
  const u64 means = mean.is_array() ? mean.array().size() : 0;
  const Number distance = means > 0 ? std::max(-mean.array().least(), mean.array().greatest()) : 0;
  require_room(dtype, 0, distance + 2 * normal_reach(dtype) * deviation);
  NoiseCheck noise(dtype);
  for (u64 k = 0; k < means; ++k) {
    noise.shows({mean.array()[k], deviation});
  }
  noise.require_some();
}

/// In blocks of four rows and four columns of the factor, since normals come four at a time.
template <class Real>
void MultivariateNormal::fill_row(const Row& row) const {
  const Value<u32> size = row.size();
  const Value<u32> quads = ((size + 3) / 4).named("quads");
  const auto clamped = [&](Value<u32> quad, int k) { return min(4 * quad + k, size - 1); };
  const auto factor_at = [&](Value<u32> entry, Value<u32> column) {
    return cov[entry * (size + 1) + column].template factor<Real>();
  };
  row.for_each(quads, [&](Value<u32> block) {
    Var<Line<Real>> sums(Line<Real>{0, 0, 0, 0}, "sums");
    for_<u32>(0, quads, [&](Value<u32> quad) {
      const Line<Real> normals = row.draw_four<Real>(Normal{}, quad);
      for (int j = 0; j < 4; ++j) {
        const Line<Real> column = Line<Real>::generate(
            4, [&](int k) { return factor_at(clamped(block, k), clamped(quad, j)); });
        sums = fma(column, select(4 * quad + j < size, normals[j], 0), sums);
      }
    });
    for_<u32>(0, min(size - 4 * block, 4), [&](Value<u32> k) {
      const Value<u32> entry = (4 * block + k).named("entry");
      store_entry(row, entry, sums.read()[k], factor_at(entry, size));
    });
  });
}

template void MultivariateNormal::fill_row<float>(const Row&) const;
template void MultivariateNormal::fill_row<double>(const Row&) const;

}  // namespace variate
