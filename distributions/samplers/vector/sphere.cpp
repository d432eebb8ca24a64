#include "variate/distributions/samplers/vector/sphere.hpp"

#include "variate/distributions/samplers/real/normal.hpp"
#include "variate/distributions/samplers/vector/parts/staged_sum.hpp"

namespace variate {

Description Sphere::describe() {
  return {.name = "sphere",
          .params = {{"d", &Sphere::d, sampling::vector_lengths, "the coordinates of a point"}},
          .summary = "directions: uniform points on the unit sphere",
          .support = "vectors of norm 1, to within the rounding of their entries",
          .method = "normals over their norm",
          .sample = Sample::vector,
          .length_param = "d",
          .staged_from = 9,
          .example = "d=3"};
}

/// A long vector's normals are drawn twice, which is quicker than storing them.
template <class Real>
void Sphere::fill_row(const Row& row) const {
  using sampling::quads_of;
  const sampling::Table normals = sampling::remembered(quads_of(row.size()), [&](Value<u32> quad) {
    return row.draw_four<Real>(Normal{}, quad).any();
  });
  const auto squares = [&](Value<u32> quad) {
    const Line<Real> z(normals(quad));
    return z * z;
  };
  // No normal is 0, so neither is the norm.
  const Value<Real> norm =
      sampling::staged_sum<Real>(row, squares, [](Value<Real> sum) { return sqrt(sum); });
  row.stages().finish(row, sampling::Stages::Count(quads_of), [&](Value<u32> quad) {
    row.store_four(0, quad, (Line<Real>(normals(quad)) / norm).any());
  });
}

template void Sphere::fill_row<float>(const Row&) const;
template void Sphere::fill_row<double>(const Row&) const;

}  // namespace variate
