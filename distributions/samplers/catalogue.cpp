#include "variate/distributions/samplers/catalogue.hpp"

#include "variate/distributions/samplers/samplers.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate {

template const Family& family_of<Bernoulli>();
template const Family& family_of<Beta>();
template const Family& family_of<Binomial>();
template const Family& family_of<Bits>();
template const Family& family_of<Categorical>();
template const Family& family_of<Cauchy>();
template const Family& family_of<Chisquare>();
template const Family& family_of<Choice>();
template const Family& family_of<Dirichlet>();
template const Family& family_of<Discrete>();
template const Family& family_of<Exponential>();
template const Family& family_of<F>();
template const Family& family_of<Gamma>();
template const Family& family_of<Geometric>();
template const Family& family_of<Gumbel>();
template const Family& family_of<Integers>();
template const Family& family_of<Laplace>();
template const Family& family_of<LogGamma>();
template const Family& family_of<Logistic>();
template const Family& family_of<Lognormal>();
template const Family& family_of<Multinomial>();
template const Family& family_of<MultivariateNormal>();
template const Family& family_of<NegativeBinomial>();
template const Family& family_of<Normal>();
template const Family& family_of<Pareto>();
template const Family& family_of<Permutation>();
template const Family& family_of<Poisson>();
template const Family& family_of<Rayleigh>();
template const Family& family_of<StochasticRound>();
template const Family& family_of<StudentT>();
template const Family& family_of<Triangular>();
template const Family& family_of<TruncatedNormal>();
template const Family& family_of<Uniform>();
template const Family& family_of<Vonmises>();
template const Family& family_of<Wald>();
template const Family& family_of<Weibull>();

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

bool is_built_in(const Family& family) {
  return std::ranges::count(catalogue(), &family) > 0;
}

Distribution find_distribution(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Family* family : catalogue()) {
    names.emplace_back(family->name());
  }
  return Distribution(*catalogue()[find_name("distribution", name, names)]);
}

}  // namespace variate
