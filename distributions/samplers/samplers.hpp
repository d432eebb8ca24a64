#pragma once

// Every built-in distribution.

#include "variate/distributions/samplers/count/bernoulli.hpp"
#include "variate/distributions/samplers/count/binomial.hpp"
#include "variate/distributions/samplers/count/bits.hpp"
#include "variate/distributions/samplers/count/discrete.hpp"
#include "variate/distributions/samplers/count/geometric.hpp"
#include "variate/distributions/samplers/count/integers.hpp"
#include "variate/distributions/samplers/count/negative_binomial.hpp"
#include "variate/distributions/samplers/count/permutation.hpp"
#include "variate/distributions/samplers/count/poisson.hpp"
#include "variate/distributions/samplers/real/beta.hpp"
#include "variate/distributions/samplers/real/cauchy.hpp"
#include "variate/distributions/samplers/real/chisquare.hpp"
#include "variate/distributions/samplers/real/exponential.hpp"
#include "variate/distributions/samplers/real/f.hpp"
#include "variate/distributions/samplers/real/gamma.hpp"
#include "variate/distributions/samplers/real/gumbel.hpp"
#include "variate/distributions/samplers/real/laplace.hpp"
#include "variate/distributions/samplers/real/log_gamma.hpp"
#include "variate/distributions/samplers/real/logistic.hpp"
#include "variate/distributions/samplers/real/lognormal.hpp"
#include "variate/distributions/samplers/real/normal.hpp"
#include "variate/distributions/samplers/real/pareto.hpp"
#include "variate/distributions/samplers/real/rayleigh.hpp"
#include "variate/distributions/samplers/real/stochastic_round.hpp"
#include "variate/distributions/samplers/real/student_t.hpp"
#include "variate/distributions/samplers/real/triangular.hpp"
#include "variate/distributions/samplers/real/truncated_normal.hpp"
#include "variate/distributions/samplers/real/uniform.hpp"
#include "variate/distributions/samplers/real/vonmises.hpp"
#include "variate/distributions/samplers/real/wald.hpp"
#include "variate/distributions/samplers/real/weibull.hpp"
#include "variate/distributions/samplers/vector/categorical.hpp"
#include "variate/distributions/samplers/vector/choice.hpp"
#include "variate/distributions/samplers/vector/dirichlet.hpp"
#include "variate/distributions/samplers/vector/multinomial.hpp"
#include "variate/distributions/samplers/vector/multivariate_normal.hpp"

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
