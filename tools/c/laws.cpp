#include "boundary.hpp"

using namespace variate;
using namespace variate::c;

namespace {

RealFunction to_function(variate_real_function function, void* context) {
  return
      [given = required(function, "the function"), context](double x) { return given(x, context); };
}

std::vector<double> to_numbers(const double* numbers, size_t count, const char* name) {
  return count == 0 ? std::vector<double>() : std::vector(required(numbers, name), numbers + count);
}

}  // namespace

variate_status variate_law_from_log_density(variate_real_function log_density, void* context,
                                            double low, double high, const double* points,
                                            size_t point_count, variate_distribution** made) {
  return create(made, [&] {
    return Law::from_log_density(to_function(log_density, context), {low, high},
                                 to_numbers(points, point_count, "the points"));
  });
}

variate_status variate_law_from_cdf(variate_real_function cdf, void* context, double low,
                                    double high, variate_distribution** made) {
  return create(made, [&] { return Law::from_cdf(to_function(cdf, context), {low, high}); });
}

variate_status variate_law_from_histogram(const double* weights, const double* edges, size_t bins,
                                          variate_distribution** made) {
  return create(made, [&] {
    return Law::from_histogram(to_numbers(weights, bins, "the weights"),
                               to_numbers(edges, bins + 1, "the edges"));
  });
}

variate_status variate_law_truncate(const variate_distribution* distribution, double low,
                                    double high, variate_distribution** made) {
  return create(made, [&] {
    return required(distribution, "the distribution")->value.law().truncated(low, high);
  });
}
