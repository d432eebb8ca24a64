"""PyTorch's ways to do a row, in place and by its lowest operations where it has them."""

import itertools
import math
from functools import cache, partial

from python_peers import Foreign, module

from wide.inputs import Call, Entry, Inputs
from wide.methods import dropout_call

Settings = dict[str, Foreign]


def _are_numbers(*values: Foreign) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _placed(x: Foreign, loc: Foreign, scale: Foreign) -> Foreign:
    """loc + scale x, in place and in as few passes as it can be."""
    if not _are_numbers(loc) and not _are_numbers(scale):
        return module("torch").addcmul(loc, x, scale, out=x)
    x = x if _are_numbers(scale) and scale == 1 else x.mul_(scale)
    return x if _are_numbers(loc) and loc == 0 else x.add_(loc)


class _Works:
    """Functions of the parameters, under the names of the distribution and of the setting."""

    def __init__(self, inputs: Inputs) -> None:
        self.torch = torch = module("torch")
        self.case = case = inputs.case
        self.shape, self.device = case.shape, inputs.device
        self.dtype = getattr(torch, inputs.dtype_name)
        self.has_numbers = case.given in {"numbers", "changing"}
        # The CPU has no gamma in bf16, and counts are drawn as floats.
        is_native = self.dtype.is_floating_point and (case.dtype != "bf16" or self.device == "cuda")
        self.real = self.dtype if is_native else torch.float32
        self.new: Call = partial(torch.empty, self.shape, dtype=self.dtype, device=self.device)
        if case.has_out:
            self.new = itertools.repeat(inputs.out).__next__
        self.scratch = partial(torch.empty, self.shape, dtype=self.real, device=self.device)
        self.constant: Foreign = self._constant
        if case.given != "changing":
            self.constant = cache(self._constant)

    def _constant(self, number: float) -> Foreign:
        return self.torch.full((), number, dtype=self.real, device=self.device).expand(self.shape)

    def spread(self, x: Foreign) -> Foreign:
        """A number is one entry in memory, which is the least that can be read."""
        return self.constant(x) if _are_numbers(x) else x.to(self.real).expand(self.shape)

    def gamma(self, shape: Foreign) -> Foreign:
        return self.torch._standard_gamma(self.spread(shape))

    def by_number(self, name: str, general: Foreign) -> Settings:
        """The in-place method of that name takes only numbers."""
        if not self.has_numbers:
            return {"composed": general}
        method, new = getattr(self.torch.Tensor, name), self.new
        if self.case.has_out:
            return {name: partial(method, new())}
        return {name: lambda *params: method(new(), *params)}

    def distribution(self, name: str) -> Foreign:
        def build(*params: Foreign) -> Foreign:
            kind = getattr(self.torch.distributions, name)
            return kind(*map(self.spread, params), validate_args=False)

        is_constant = self.case.given not in {"changing", "host"}
        built: Foreign = cache(build) if is_constant else build
        return lambda *params: built(*params).sample()

    def reals(self) -> dict[str, Foreign]:
        torch, new, gamma = self.torch, self.new, self.gamma

        def normal(loc: Foreign, scale: Foreign) -> Foreign:
            return _placed(new().normal_(), loc, scale)

        def beta(a: Foreign, b: Foreign) -> Foreign:
            x = gamma(a)
            return x.div_(gamma(b).add_(x))

        def exponential(scale: Foreign) -> Foreign:
            if self.has_numbers:
                return new().exponential_(1 / scale)
            return new().exponential_().mul_(scale)

        def laplace(loc: Foreign, scale: Foreign) -> Foreign:
            x = new().uniform_(torch.finfo(self.dtype).eps - 1, 1)
            return _placed(torch.copysign(x.abs().neg_().log1p_(), x, out=x), loc, scale)

        def truncated_normal(loc: float, scale: float, low: Foreign, high: Foreign) -> Foreign:
            erf = math.erf if self.has_numbers else torch.erf
            left, right = (erf((x - loc) / (scale * math.sqrt(2))) for x in (low, high))
            x = (
                new().uniform_(left, right)
                if self.has_numbers
                else _placed(new().uniform_(), left, right - left)
            )
            return _placed(x.erfinv_(), loc, scale * math.sqrt(2)).clamp_(low, high)

        def triangular(left: Foreign, mode: Foreign, right: Foreign) -> Foreign:
            u, v = new().uniform_(), torch.rand(self.shape, dtype=self.dtype, device=self.device)
            most = torch.maximum(u, v).mul_(mode - left)
            return _placed(torch.minimum(u, v, out=u), left, right - mode).add_(most)

        def stochastic_round(x: Foreign) -> Foreign:
            noise = torch.randint(1 << 16, self.shape, dtype=torch.int32, device=self.device)
            wide = x if torch.is_tensor(x) else single(x)
            return noise.add_(wide.view(torch.int32)).bitwise_and_(-65536).view(torch.float32)

        single: Foreign = cache(partial(torch.tensor, dtype=torch.float32, device=self.device))
        tiny = torch.finfo(self.real).tiny
        in_place = {
            "uniform": ("uniform_", lambda low, high: _placed(new().uniform_(), low, high - low)),
            "normal": ("normal_", normal),
            "lognormal": ("log_normal_", lambda mean, sigma: normal(mean, sigma).exp_()),
            "cauchy": ("cauchy_", lambda loc, scale: _placed(new().cauchy_(), loc, scale)),
        }
        if self.case.name in in_place:
            settings = self.by_number(*in_place[self.case.name])
            if self.case.name == "normal" and self.has_numbers and not self.case.has_out:
                options = {"size": self.shape, "dtype": self.dtype, "device": self.device}
                settings["torch.normal"] = partial(torch.normal, **options)
            return {self.case.name: settings}
        return {
            "gamma": lambda shape, scale: _placed(gamma(shape), 0, scale),
            "beta": beta,
            "truncated_normal": truncated_normal,
            "exponential": exponential,
            "laplace": laplace,
            "logistic": lambda loc, scale: _placed(new().uniform_().logit_(1e-7), loc, scale),
            "gumbel": lambda loc, scale: _placed(new().exponential_().log_(), loc, -scale),
            "weibull": lambda a: new().exponential_().pow_(1 / a),
            "pareto": lambda a: exponential(1 / a).expm1_(),
            "power": lambda a: new().uniform_().pow_(1 / a),
            "rayleigh": lambda scale: exponential(2 * scale * scale).sqrt_(),
            "maxwell": lambda scale: gamma(1.5).sqrt_().mul_(scale * math.sqrt(2)),
            "generalized_normal": lambda p, loc, scale: _placed(
                gamma(1 / p).pow_(1 / p).copysign_(self.scratch().uniform_(-1, 1)), loc, scale
            ),
            "triangular": triangular,
            "log_gamma": lambda shape: gamma(shape).log_(),
            "chisquare": lambda df: gamma(df / 2).mul_(2),
            "student_t": lambda df: (
                new().normal_().mul_(gamma(df / 2).div_(df / 2).clamp_(tiny).rsqrt_())
            ),
            "f": lambda top, bottom: gamma(top / 2).div_(gamma(bottom / 2)).mul_(bottom / top),
            "vonmises": self.distribution("VonMises"),
            **({"stochastic_round": stochastic_round} if self.case.dtype == "bf16" else {}),
        }

    def counts(self) -> dict[str, Foreign]:
        torch, new, spread, scratch = self.torch, self.new, self.spread, self.scratch

        def permutation(n: int) -> Foreign:
            if len(self.shape) == 1:
                return torch.randperm(n, out=new())
            return scratch().uniform_().argsort(-1)

        return {
            "bits": lambda: new().random_(torch.iinfo(self.dtype).min, None),
            "bernoulli": {
                "bernoulli_": lambda p: new().bernoulli_(
                    p if self.has_numbers else p.expand(self.shape)
                ),
                "comparison": lambda p: torch.lt(scratch().uniform_(), p, out=new()),
            },
            "integers": self.by_number(
                "random_", lambda low, high: new().random_().remainder_(high - low).add_(low)
            ),
            "geometric": self.by_number(
                "geometric_", lambda p: scratch().exponential_().div_(-torch.log1p(-p)).ceil_()
            ),
            "poisson": lambda lam: torch.poisson(spread(lam)),
            "binomial": lambda n, p: torch.binomial(spread(n), spread(p)),
            "negative_binomial": lambda n, p: torch.poisson(self.gamma(n).mul_((1 - p) / p)),
            "rademacher": lambda: new().random_(2).mul_(2).sub_(1),
            "permutation": permutation,
        }

    def vectors(self) -> dict[str, Foreign]:
        torch, shape = self.torch, self.shape

        def ahead(function: Foreign) -> Foreign:
            return cache(function) if self.case.given == "prepared" else function

        factor = ahead(lambda cov: torch.linalg.cholesky_ex(cov)[0].T.to(self.dtype))
        sums = ahead(lambda weights: weights.cumsum(0)[:-1].float())

        def search(weights: Foreign, offset: int) -> Foreign:
            is_narrow = self.case.dtype == "i32"
            uniforms = self.scratch().uniform_()
            return torch.searchsorted(sums(weights), uniforms, out_int32=is_narrow).add_(offset)

        def normalised_gammas(alpha: Foreign) -> Foreign:
            x = self.gamma(alpha)
            return x.div_(x.sum(-1, keepdim=True))

        def multinomial(n: int, pvals: Foreign) -> Foreign:
            picks = torch.multinomial(pvals, shape[0] * n, True).view(shape[0], n)
            return self.new().zero_().scatter_add_(1, picks, one.expand(picks.shape))

        def race(weights: Foreign) -> Foreign:
            noise = torch.empty_like(weights).exponential_()
            return torch.div(weights, noise, out=noise)

        def gumbel_max(logits: Foreign, _: float) -> Foreign:
            noise = torch.empty_like(logits).exponential_().log_()
            return torch.sub(logits, noise, out=noise).argmax(-1)

        one = torch.ones((), dtype=self.dtype, device=self.device)
        return {
            "discrete": {
                "multinomial": lambda weights, offset: (
                    torch.multinomial(weights, self.case.count, True).view(shape).add_(offset)
                ),
                "searchsorted": search,
            },
            "dirichlet": {
                "_sample_dirichlet": lambda alpha: torch._sample_dirichlet(alpha.expand(shape)),
                "gammas": normalised_gammas,
            },
            "multinomial": multinomial,
            "multivariate_normal": lambda mean, cov: torch.addmm(
                mean, self.scratch().normal_(), factor(cov), out=self.new()
            ),
            "categorical": {
                "multinomial": lambda logits, _: torch.multinomial(logits.softmax(-1), 1)[:, 0],
                "Gumbel": gumbel_max,
            },
            "choice": {
                "multinomial": lambda p: torch.multinomial(p, shape[-1]),
                "topk": lambda p: race(p).topk(shape[-1])[1],
            },
        }


def _prepare(work: Foreign, inputs: Inputs) -> Call:
    torch = module("torch")
    upload = partial(torch.as_tensor, device=inputs.device)
    call = inputs.bind(work, inputs.arguments("PyTorch"), upload)
    out, dtype = inputs.out, getattr(torch, inputs.dtype_name)
    if inputs.case.is_strided:
        return lambda: x if (x := call()) is out else out.copy_(x)
    return lambda: x if (x := call()).dtype is dtype else x.to(dtype)


def entries(inputs: Inputs) -> list[Entry]:
    """An operation that has no `out` may return new memory, unless the layout is strided."""
    case = inputs.case
    if case.name == "dropout":
        dropout = module("torch").nn.functional.dropout
        return [Entry("PyTorch", "dropout", partial(dropout_call, dropout, inputs))]
    if case.name == "method":
        return []
    works = _Works(inputs)
    table = (
        works.vectors if case.width else works.counts if inputs.family["discrete"] else works.reals
    )
    found = table().get(case.name, {})
    settings = found if isinstance(found, dict) else {"composed": found}
    return [
        Entry("PyTorch", name, partial(_prepare, work, inputs)) for name, work in settings.items()
    ]
