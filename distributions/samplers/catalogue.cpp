#include "variate/distributions/samplers/catalogue.hpp"

#include "variate/ir/support/suggest.hpp"
#include "variate/samplers.hpp"

namespace variate {
namespace {

/// Never destroyed, since it may be used at exit.
template <class Struct>
const Family* built_in() {
  auto* family = new Family(erasure::make_family<Struct>());
  family->is_built_in = true;
  return family;
}

}  // namespace

std::span<const Family* const> catalogue() {
  // clang-format off
  static const std::array families = {
      built_in<Bits>(),
      built_in<Uniform>(),
      built_in<Normal>(),
      built_in<Gamma>(),
      built_in<Beta>(),
      built_in<TruncatedNormal>(),
      built_in<Lognormal>(),
      built_in<Exponential>(),
      built_in<Laplace>(),
      built_in<Logistic>(),
      built_in<Gumbel>(),
      built_in<Cauchy>(),
      built_in<Weibull>(),
      built_in<Pareto>(),
      built_in<Power>(),
      built_in<Rayleigh>(),
      built_in<Triangular>(),
      built_in<LogGamma>(),
      built_in<Chisquare>(),
      built_in<StudentT>(),
      built_in<F>(),
      built_in<Wald>(),
      built_in<Vonmises>(),
      built_in<StochasticRound>(),
      built_in<Bernoulli>(),
      built_in<Integers>(),
      built_in<Poisson>(),
      built_in<Binomial>(),
      built_in<Geometric>(),
      built_in<NegativeBinomial>(),
      built_in<Permutation>(),
      built_in<Discrete>(),
      built_in<Dirichlet>(),
      built_in<Multinomial>(),
      built_in<MultivariateNormal>(),
      built_in<Categorical>(),
      built_in<Choice>(),
      built_in<Sphere>(),
      built_in<Ball>(),
      built_in<Wishart>(),
      built_in<LatinHypercube>(),
      built_in<Hypergeometric>(),
      built_in<Logseries>(),
      built_in<Zipf>(),
      built_in<Rademacher>(),
      built_in<NoncentralChisquare>(),
      built_in<NoncentralF>(),
      built_in<Maxwell>(),
      built_in<GeneralizedNormal>(),
      built_in<MultivariateHypergeometric>(),
  };
  // clang-format on
  return families;
}

const Family& erasure::built_in_family(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Family* family : catalogue()) {
    names.emplace_back(family->name());
  }
  return *catalogue()[find_name("distribution", name, names)];
}

Distribution find_distribution(std::string_view name) {
  return Distribution(erasure::built_in_family(name));
}

}  // namespace variate
