"""What each distribution's plot shows, and SciPy's counterpart to it."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from scipy import special, stats

Law: TypeAlias = Any  # A frozen distribution of SciPy's, which has no annotations.


@dataclass(frozen=True)
class Example:
    arguments: str
    law: Law
    # The length of a sample that is a vector. Its first entry is plotted.
    entries: int = 0
    # The share of the law that the plot leaves off on each side.
    margin: float = 0.002


def table(values: list[int], weights: list[float]) -> Law:
    return stats.rv_discrete(values=(values, [weight / sum(weights) for weight in weights]))()


EXAMPLES = {
    "bits": Example("--dtype u8", stats.uniform(-0.5, 256), margin=0),
    "uniform": Example("low=-1 high=3", stats.uniform(-1, 4), margin=0),
    "normal": Example("loc=1 scale=2", stats.norm(1, 2)),
    "gamma": Example("shape=2.5 scale=2", stats.gamma(2.5, scale=2)),
    "beta": Example("a=2 b=5", stats.beta(2, 5)),
    "truncated_normal": Example("low=-0.5 high=2", stats.truncnorm(-0.5, 2), margin=0),
    "lognormal": Example("sigma=0.5", stats.lognorm(0.5)),
    "exponential": Example("scale=2", stats.expon(scale=2)),
    "laplace": Example("loc=1 scale=2", stats.laplace(1, 2)),
    "logistic": Example("loc=1 scale=2", stats.logistic(1, 2)),
    "gumbel": Example("loc=1 scale=2", stats.gumbel_r(1, 2)),
    "cauchy": Example("loc=1 scale=2", stats.cauchy(1, 2), margin=0.04),
    "weibull": Example("a=1.5", stats.weibull_min(1.5)),
    "pareto": Example("a=3", stats.lomax(3), margin=0.01),
    "rayleigh": Example("scale=2", stats.rayleigh(scale=2)),
    "triangular": Example("left=-1 mode=0 right=3", stats.triang(0.25, -1, 4), margin=0),
    "log_gamma": Example("shape=0.5", stats.loggamma(0.5)),
    "chisquare": Example("df=4", stats.chi2(4)),
    "student_t": Example("df=3", stats.t(3), margin=0.005),
    "f": Example("dfnum=5 dfden=12", stats.f(5, 12), margin=0.005),
    "wald": Example("mean=1 scale=2", stats.invgauss(0.5, scale=2), margin=0.005),
    "vonmises": Example("mu=0 kappa=2", stats.vonmises_line(2), margin=0),
    "stochastic_round": Example("x=1024.25 --dtype f16", table([1024, 1025], [3, 1])),
    "bernoulli": Example("p=0.3 --dtype i32", stats.bernoulli(0.3)),
    "discrete": Example("weights=1,0,5,2.5 offset=10", table([10, 11, 12, 13], [1, 0, 5, 2.5])),
    "integers": Example("low=-3 high=7", stats.randint(-3, 7)),
    "poisson": Example("lam=10", stats.poisson(10)),
    "binomial": Example("n=100 p=0.3", stats.binom(100, 0.3)),
    "geometric": Example("p=0.25", stats.geom(0.25)),
    "negative_binomial": Example("n=3.5 p=0.3", stats.nbinom(3.5, 0.3)),
    "permutation": Example("n=10000000", stats.uniform(-0.5, 1e7), margin=0),
    "dirichlet": Example("alpha=2,3,5", stats.beta(2, 8), entries=3),
    "multinomial": Example("n=20 pvals=0.3,0.2,0.5", stats.binom(20, 0.3), entries=3),
    "multivariate_normal": Example("mean=1,0 cov=2,1,1,3", stats.norm(1, math.sqrt(2)), entries=2),
    "categorical": Example(
        "logits=0,1,-1,2", table([0, 1, 2, 3], list(special.softmax([0, 1, -1, 2])))
    ),
    "choice": Example("p=1,0,5,2.5", table([0, 1, 2, 3], [1, 0, 5, 2.5]), entries=2),
}
