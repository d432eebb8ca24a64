# Written by tools/python/scripts/stubs.py.

from typing import Literal

from jax import Array

from .._dtypes import DType
from .._sampling import Shard, Size
from ._keys import AnyKey
from ._sampling import Parameter

def bits(
    key: AnyKey,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The engine's own sequence."""

def uniform(
    key: AnyKey,
    low: Parameter = 0,
    high: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Every part of an interval alike."""

def normal(
    key: AnyKey,
    loc: Parameter = 0,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The Gaussian bell."""

def gamma(
    key: AnyKey,
    shape: Parameter,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Waiting times, and sums of exponentials."""

def beta(
    key: AnyKey,
    a: Parameter,
    b: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Proportions and probabilities."""

def truncated_normal(
    key: AnyKey,
    loc: Parameter = 0,
    scale: Parameter = 1,
    low: Parameter | None = None,
    high: Parameter | None = None,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The part of a normal between two bounds."""

def lognormal(
    key: AnyKey,
    mean: Parameter = 0,
    sigma: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Products of many factors: the exponential of a normal."""

def exponential(
    key: AnyKey,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The time until an event that has a steady rate."""

def laplace(
    key: AnyKey,
    loc: Parameter = 0,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """An exponential on each side of a peak."""

def logistic(
    key: AnyKey,
    loc: Parameter = 0,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The log-odds of a uniform probability."""

def gumbel(
    key: AnyKey,
    loc: Parameter = 0,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The greatest of many values that have light tails."""

def cauchy(
    key: AnyKey,
    loc: Parameter = 0,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A peak with tails so heavy that it has no mean."""

def weibull(
    key: AnyKey,
    a: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Lifetimes: an exponential to the power 1 / a."""

def pareto(
    key: AnyKey,
    a: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A power law that starts at 0, also called Lomax."""

def rayleigh(
    key: AnyKey,
    scale: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The length of a vector of two normals."""

def triangular(
    key: AnyKey,
    left: Parameter,
    mode: Parameter,
    right: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A density that rises and falls in straight lines."""

def log_gamma(
    key: AnyKey,
    shape: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The logarithm of a gamma, also where that would underflow."""

def chisquare(
    key: AnyKey,
    df: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A sum of df squared normals."""

def student_t(
    key: AnyKey,
    df: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A bell with heavy tails, from Cauchy's at df = 1 toward the normal."""

def f(
    key: AnyKey,
    dfnum: Parameter,
    dfden: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The ratio of two estimates of one variance."""

def wald(
    key: AnyKey,
    mean: Parameter,
    scale: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The inverse Gaussian: the time that a drifting walk takes to reach a level."""

def vonmises(
    key: AnyKey,
    mu: Parameter,
    kappa: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Angles: the bell on a circle."""

def stochastic_round(
    key: AnyKey,
    x: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A number rounded up or down at random, with no bias."""

def bernoulli(
    key: AnyKey,
    p: Parameter = 0.5,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """A biased coin."""

def integers(
    key: AnyKey,
    low: Parameter = 0,
    high: Parameter | None = None,
    size: Size | None = None,
    *,
    endpoint: bool = False,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Whole numbers, all equally likely."""

def poisson(
    key: AnyKey,
    lam: Parameter = 1,
    size: Size | None = None,
    *,
    method: Literal["direct", "table"] = "direct",
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """How many of many rare events happen."""

def binomial(
    key: AnyKey,
    n: Parameter,
    p: Parameter,
    size: Size | None = None,
    *,
    method: Literal["direct", "table"] = "direct",
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """How many of n trials succeed."""

def geometric(
    key: AnyKey,
    p: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The number of trials up to the first success."""

def negative_binomial(
    key: AnyKey,
    n: Parameter,
    p: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """The number of failures before n successes."""

def permutation(
    key: AnyKey,
    n: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """0 to n - 1 in a random order, and a new order after every n values."""

def discrete(
    key: AnyKey,
    weights: Parameter,
    offset: Parameter = 0,
    size: Size | None = None,
    *,
    method: Literal["alias", "cdf"] | None = None,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Whole numbers with the given weights."""

def dirichlet(
    key: AnyKey,
    alpha: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Vectors of shares that sum to 1."""

def multinomial(
    key: AnyKey,
    n: Parameter,
    pvals: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """How often each outcome comes up in n trials."""

def multivariate_normal(
    key: AnyKey,
    mean: Parameter,
    cov: Parameter,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Vectors of correlated normals."""

def categorical(
    key: AnyKey,
    logits: Parameter,
    temperature: Parameter = 1,
    size: Size | None = None,
    *,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """One entry of each row of logits."""

def choice(
    key: AnyKey,
    *,
    p: Parameter,
    size: Size | None = None,
    dtype: DType | None = None,
    first: int = 0,
    shard: Shard | None = None,
    engine: str | None = None,
    math: Literal["exact", "fast"] = "exact",
    markers: bool = False,
) -> Array:
    """Entries drawn by weight without replacement, along the last axis."""
