#include "variate/distributions/catalogue.hpp"

#include "variate/distributions/samplers.hpp"
#include "variate/ir/suggest.hpp"

namespace variate {

std::span<const Family* const> catalogue() {
  // clang-format off
  static const std::array families = {
      &family_of<Bits>(),
      &family_of<Uniform>(),
      &family_of<Normal>(),
      &family_of<Gamma>(),
      &family_of<Beta>(),
      &family_of<TruncatedNormal>(),
      &family_of<Lognormal>(),
      &family_of<Exponential>(),
      &family_of<Laplace>(),
      &family_of<Logistic>(),
      &family_of<Gumbel>(),
      &family_of<Cauchy>(),
      &family_of<Weibull>(),
      &family_of<Pareto>(),
      &family_of<Rayleigh>(),
      &family_of<Triangular>(),
      &family_of<LogGamma>(),
      &family_of<Chisquare>(),
      &family_of<StudentT>(),
      &family_of<F>(),
      &family_of<Wald>(),
      &family_of<Vonmises>(),
      &family_of<StochasticRound>(),
      &family_of<Bernoulli>(),
      &family_of<Integers>(),
      &family_of<Poisson>(),
      &family_of<Binomial>(),
      &family_of<Geometric>(),
      &family_of<NegativeBinomial>(),
      &family_of<Permutation>(),
      &family_of<Discrete>(),
      &family_of<Dirichlet>(),
      &family_of<Multinomial>(),
      &family_of<MultivariateNormal>(),
      &family_of<Categorical>(),
      &family_of<Choice>(),
  };
  // clang-format on
  return families;
}

Distribution find_distribution(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Family* family : catalogue()) {
    names.emplace_back(family->name());
  }
  return Distribution(*catalogue()[find_name("distribution", name, names)]);
}

}  // namespace variate
