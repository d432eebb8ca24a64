#pragma once

// Every built-in distribution.

#include "variate/distributions/samplers/bernoulli.hpp"
#include "variate/distributions/samplers/beta.hpp"
#include "variate/distributions/samplers/binomial.hpp"
#include "variate/distributions/samplers/bits.hpp"
#include "variate/distributions/samplers/categorical.hpp"
#include "variate/distributions/samplers/cauchy.hpp"
#include "variate/distributions/samplers/chisquare.hpp"
#include "variate/distributions/samplers/choice.hpp"
#include "variate/distributions/samplers/dirichlet.hpp"
#include "variate/distributions/samplers/discrete.hpp"
#include "variate/distributions/samplers/exponential.hpp"
#include "variate/distributions/samplers/f.hpp"
#include "variate/distributions/samplers/gamma.hpp"
#include "variate/distributions/samplers/geometric.hpp"
#include "variate/distributions/samplers/gumbel.hpp"
#include "variate/distributions/samplers/integers.hpp"
#include "variate/distributions/samplers/laplace.hpp"
#include "variate/distributions/samplers/log_gamma.hpp"
#include "variate/distributions/samplers/logistic.hpp"
#include "variate/distributions/samplers/lognormal.hpp"
#include "variate/distributions/samplers/multinomial.hpp"
#include "variate/distributions/samplers/multivariate_normal.hpp"
#include "variate/distributions/samplers/negative_binomial.hpp"
#include "variate/distributions/samplers/normal.hpp"
#include "variate/distributions/samplers/pareto.hpp"
#include "variate/distributions/samplers/permutation.hpp"
#include "variate/distributions/samplers/poisson.hpp"
#include "variate/distributions/samplers/rayleigh.hpp"
#include "variate/distributions/samplers/stochastic_round.hpp"
#include "variate/distributions/samplers/student_t.hpp"
#include "variate/distributions/samplers/triangular.hpp"
#include "variate/distributions/samplers/truncated_normal.hpp"
#include "variate/distributions/samplers/uniform.hpp"
#include "variate/distributions/samplers/vonmises.hpp"
#include "variate/distributions/samplers/wald.hpp"
#include "variate/distributions/samplers/weibull.hpp"

namespace variate {

// Or a program with hidden symbols would make its own, which bundles do not know as built in.
extern template const Family& family_of<Bernoulli>();
extern template const Family& family_of<Beta>();
extern template const Family& family_of<Binomial>();
extern template const Family& family_of<Bits>();
extern template const Family& family_of<Categorical>();
extern template const Family& family_of<Cauchy>();
extern template const Family& family_of<Chisquare>();
extern template const Family& family_of<Choice>();
extern template const Family& family_of<Dirichlet>();
extern template const Family& family_of<Discrete>();
extern template const Family& family_of<Exponential>();
extern template const Family& family_of<F>();
extern template const Family& family_of<Gamma>();
extern template const Family& family_of<Geometric>();
extern template const Family& family_of<Gumbel>();
extern template const Family& family_of<Integers>();
extern template const Family& family_of<Laplace>();
extern template const Family& family_of<LogGamma>();
extern template const Family& family_of<Logistic>();
extern template const Family& family_of<Lognormal>();
extern template const Family& family_of<Multinomial>();
extern template const Family& family_of<MultivariateNormal>();
extern template const Family& family_of<NegativeBinomial>();
extern template const Family& family_of<Normal>();
extern template const Family& family_of<Pareto>();
extern template const Family& family_of<Permutation>();
extern template const Family& family_of<Poisson>();
extern template const Family& family_of<Rayleigh>();
extern template const Family& family_of<StochasticRound>();
extern template const Family& family_of<StudentT>();
extern template const Family& family_of<Triangular>();
extern template const Family& family_of<TruncatedNormal>();
extern template const Family& family_of<Uniform>();
extern template const Family& family_of<Vonmises>();
extern template const Family& family_of<Wald>();
extern template const Family& family_of<Weibull>();

}  // namespace variate
