# Written by tools/python/scripts/stubs.py.

from typing import Any, Literal

from ._arrays import Device, Parameter, Tensor
from ._dtypes import DType
from ._sampling import Size

class CatalogueMethods:
    def bits(
        self,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The engine's own sequence."""

    def uniform(
        self,
        low: Parameter = 0,
        high: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Every part of an interval alike."""

    def normal(
        self,
        loc: Parameter = 0,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The Gaussian bell."""

    def gamma(
        self,
        shape: Parameter,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Waiting times, and sums of exponentials."""

    def beta(
        self,
        a: Parameter,
        b: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Proportions and probabilities."""

    def truncated_normal(
        self,
        loc: Parameter = 0,
        scale: Parameter = 1,
        low: Parameter | None = None,
        high: Parameter | None = None,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The part of a normal between two bounds."""

    def lognormal(
        self,
        mean: Parameter = 0,
        sigma: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Products of many factors: the exponential of a normal."""

    def exponential(
        self,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The time until an event that has a steady rate."""

    def laplace(
        self,
        loc: Parameter = 0,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """An exponential on each side of a peak."""

    def logistic(
        self,
        loc: Parameter = 0,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The log-odds of a uniform probability."""

    def gumbel(
        self,
        loc: Parameter = 0,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The greatest of many values that have light tails."""

    def cauchy(
        self,
        loc: Parameter = 0,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A peak with tails so heavy that it has no mean."""

    def weibull(
        self,
        a: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Lifetimes: an exponential to the power 1 / a."""

    def pareto(
        self,
        a: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A power law that starts at 0, also called Lomax."""

    def rayleigh(
        self,
        scale: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The length of a vector of two normals."""

    def triangular(
        self,
        left: Parameter,
        mode: Parameter,
        right: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A density that rises and falls in straight lines."""

    def log_gamma(
        self,
        shape: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The logarithm of a gamma, also where that would underflow."""

    def chisquare(
        self,
        df: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A sum of df squared normals."""

    def student_t(
        self,
        df: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A bell with heavy tails, from Cauchy's at df = 1 toward the normal."""

    def f(
        self,
        dfnum: Parameter,
        dfden: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The ratio of two estimates of one variance."""

    def wald(
        self,
        mean: Parameter,
        scale: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The inverse Gaussian: the time that a drifting walk takes to reach a level."""

    def vonmises(
        self,
        mu: Parameter,
        kappa: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Angles: the bell on a circle."""

    def stochastic_round(
        self,
        x: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A number rounded up or down at random, with no bias."""

    def bernoulli(
        self,
        p: Parameter = 0.5,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """A biased coin."""

    def integers(
        self,
        low: Parameter = 0,
        high: Parameter | None = None,
        size: Size | None = None,
        *,
        endpoint: bool = False,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Whole numbers, all equally likely."""

    def poisson(
        self,
        lam: Parameter = 1,
        size: Size | None = None,
        *,
        method: Literal["direct", "table"] = "direct",
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """How many of many rare events happen."""

    def binomial(
        self,
        n: Parameter,
        p: Parameter,
        size: Size | None = None,
        *,
        method: Literal["direct", "table"] = "direct",
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """How many of n trials succeed."""

    def geometric(
        self,
        p: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The number of trials up to the first success."""

    def negative_binomial(
        self,
        n: Parameter,
        p: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """The number of failures before n successes."""

    def permutation(
        self,
        n: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """0 to n - 1 in a random order, and a new order after every n values."""

    def discrete(
        self,
        weights: Parameter,
        offset: Parameter = 0,
        size: Size | None = None,
        *,
        method: Literal["alias", "cdf"] | None = None,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Whole numbers with the given weights."""

    def dirichlet(
        self,
        alpha: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Vectors of shares that sum to 1."""

    def multinomial(
        self,
        n: Parameter,
        pvals: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """How often each outcome comes up in n trials."""

    def multivariate_normal(
        self,
        mean: Parameter,
        cov: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Vectors of correlated normals."""

    def categorical(
        self,
        logits: Parameter,
        temperature: Parameter = 1,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """One entry of each row of logits."""

    def choice(
        self,
        *,
        p: Parameter,
        size: Size | None = None,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Any:
        """Entries drawn by weight without replacement, along the last axis."""
