// Parameters at the edges of what floats hold: each has a plain answer, or a refusal with the cure.

#include <algorithm>
#include <cmath>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;
using Numbers = std::vector<double>;

constexpr Key key{7, 8};
constexpr double inf = range::infinity;

Numbers values(const Distribution& distribution, DType dtype, const Shape& shape,
               const Device& device = test::reference()) {
  const AnyBuffer out = device.empty(dtype, element_count(shape));
  fill(AnyTensor(out, shape), distribution, key);
  return test::numbers_of(out);
}

doctest::String refusal(const Distribution& distribution, DType dtype = DType::f32) {
  return test::input_error([&] { distribution.check(dtype); }).c_str();
}

double share_of(const Numbers& all, double value) {
  return static_cast<double>(std::ranges::count(all, value)) / static_cast<double>(all.size());
}

template <class T>
AnyBuffer tensor(const std::vector<T>& numbers) {
  return test::reference().upload(numbers);
}

TEST_CASE("a dtype that would round all noise away is refused, and a wider one named") {
  const Array times(Numbers(4, 1.7e9));
  const std::vector<Distribution> narrow = {
      Normal{1.7e9, 10},
      Normal{times, 5},
      Uniform{1700000000, 1700000060},
      Uniform{1700000010, 1700000060},
      Laplace{-1.7e9, 10},
      Logistic{1.7e9, 10},
      Gumbel{1.7e9, 10},
      Cauchy{1.7e9, 10},
      Triangular{1.7e9, 1.7e9 + 9, 1.7e9 + 60},
      TruncatedNormal{1.7e9, 10, 0, inf},
      Lognormal{21, 1e-9},
      Gamma{1e18},
      LogGamma{1e16},
      Dirichlet{Array(Numbers{1e18, 1e18})},
      Wald{1, 1e20},
      Weibull{1e10},
      NoncentralChisquare{3, 1e18},
      NoncentralF{1e18, 1e18, 5},
      GeneralizedNormal{3, 1.7e9, 10},
      Vonmises{3, 1e18},
      MultivariateNormal{Array(Numbers{1.7e9}), Array(Numbers{100}, {1, 1})}};
  for (const Distribution& distribution : narrow) {
    INFO(distribution.family().name());
    CHECK(refusal(distribution) == Contains("use the dtype f64"));
    CHECK(refusal(distribution, DType::f64) == "nothing was thrown");
  }
  CHECK(refusal(Normal{1, 0.001}, DType::bf16) == Contains("use the dtype f32"));
}

TEST_CASE("noise that is merely small, or that no dtype shows, is allowed") {
  CHECK(values(Normal{1.7e9, 0}, DType::f32, {1}) == Numbers{1.7e9});
  CHECK(values(Normal{1, 1e-30}, DType::f32, {1}) == Numbers{1});
  const std::vector<float> weights = {1.7e9, 0};
  for (const Param& loc : {Param(Array(weights)), Param(tensor(weights))}) {
    const Numbers noisy = values(Normal{loc, 5}, DType::f32, {2});
    CHECK(noisy[0] == 1.7e9);
    CHECK(noisy[1] != 0);
  }
}

TEST_CASE("a parameter that underflows acts as its limit, from an array as from a tensor") {
  Numbers bell;
  for (int k = -380; k <= 380; k += 4) {
    bell.push_back(std::exp(-k * k / 200.0));
  }
  const std::vector<std::function<Distribution(const Param&)>> makers = {
      [](const Param& x) { return Normal{0, x}; },
      [](const Param& x) { return Laplace{0, x}; },
      [](const Param& x) { return Cauchy{0, x}; },
      [](const Param& x) { return Exponential{x}; },
      [](const Param& x) { return Rayleigh{x}; },
      [](const Param& x) { return Gamma{x}; },
      [](const Param& x) { return Gamma{2, x}; },
      [](const Param& x) { return Chisquare{x}; },
      [](const Param& x) { return Beta{x, 2}; },
      [](const Param& x) { return F{x, 5}; },
      [](const Param& x) { return NoncentralChisquare{x, x}; },
      [](const Param& x) { return NoncentralF{x, 5, 0}; },
      [](const Param& x) { return Maxwell{x}; },
      [](const Param& x) { return GeneralizedNormal{3, 0, x}; },
      [](const Param& x) { return Wald{x, 1}; },
      [](const Param& x) { return Wald{1, x}; },
      [](const Param& x) { return Uniform{0, x}; },
      [](const Param& x) { return TruncatedNormal{0, x, -1, 1}; },
      [](const Param& x) { return NegativeBinomial{x, 0.5}; },
      [](const Param& x) { return Dirichlet{x}; }};
  for (const auto& make : makers) {
    for (const DType dtype : {DType::f32, DType::f64}) {
      INFO(test::label(make(1), dtype));
      const Numbers all = values(make(Array(bell)), dtype, {bell.size()});
      CHECK(std::ranges::all_of(all, [](double x) { return std::isfinite(x); }));
      CHECK(std::abs(all.front()) < 1e-25);
      CHECK(values(make(tensor(bell)), dtype, {bell.size()}) == all);
    }
  }
  const Array subnormal(std::vector{1e-40F, 1e-41F});
  CHECK(values(Exponential{subnormal}, DType::f32, {2}) == Numbers{0, 0});
  CHECK(values(Normal{5, subnormal}, DType::f32, {2}) == Numbers{5, 5});
  const Numbers gammas = values(Gamma{tensor<float>({0.69F, 8e-40F, 0})}, DType::f32, {3});
  CHECK(gammas[0] > 0);
  CHECK(Numbers(gammas.begin() + 1, gammas.end()) == Numbers{0, 0});
}

TEST_CASE("among shapes that all underflow, the ratios count") {
  const Device device = Device::best();
  for (const DType dtype : {DType::f32, DType::f64}) {
    const Numbers betas = values(Beta{7e-310, 5.6e-310}, dtype, {40000}, device);
    CHECK(share_of(betas, 0) + share_of(betas, 1) == doctest::Approx(1));
    CHECK(std::abs(share_of(betas, 1) - 7 / 12.6) < 0.0125);
    const Numbers shares =
        values(Dirichlet{Array(Numbers{1e-315, 3e-315})}, dtype, {20000, 2}, device);
    double firsts = 0;
    for (std::size_t k = 0; k < shares.size(); k += 2) {
      firsts += shares[k];
    }
    CHECK(std::abs(firsts / 20000 - 0.25) < 0.016);
  }
}

TEST_CASE("an infinite parameter gives the limit") {
  for (const DType dtype : {DType::f32, DType::f64}) {
    for (const Param& infinite : {Param(inf), Param(tensor(Numbers{inf}))}) {
      const auto nine = [&](const Distribution& some) { return values(some, dtype, {9}); };
      CHECK(nine(StudentT{infinite}) == nine(StudentT{1e30}));
      CHECK(nine(Vonmises{0.5, infinite}) == Numbers(9, 0.5));
      CHECK(nine(Vonmises{0, infinite}) == Numbers(9, 0));
      CHECK(nine(Weibull{infinite}) == Numbers(9, 1));
      CHECK(nine(Pareto{infinite}) == Numbers(9, 0));
      CHECK(nine(Wald{3, infinite}) == Numbers(9, 3));
      CHECK(nine(GeneralizedNormal{infinite}) == nine(GeneralizedNormal{1e30}));
      CHECK(nine(NoncentralF{infinite, infinite, 5})[0] == doctest::Approx(1));
      CHECK(nine(F{2, infinite})[0] == doctest::Approx(nine(F{2, 1e30})[0]));
    }
    CHECK(values(LogGamma{0}, dtype, {2}) == Numbers(2, -inf));
    CHECK(values(LogGamma{tensor(Numbers{0})}, dtype, {2}) == Numbers(2, -inf));
  }
}

TEST_CASE("a probability within rounding of 0 or 1 is that") {
  const std::vector<float> ends = {1.0000001F, -1.2e-7F, 1, 0};
  const Numbers wanted = {1, 0, 1, 0};
  CHECK(values(Bernoulli{tensor(ends)}, DType::boolean, {4}) == wanted);
  CHECK(values(Bernoulli{Array(ends)}, DType::boolean, {4}) == wanted);
  CHECK(values(Binomial{1, tensor(ends)}, DType::i32, {4}) == wanted);
  CHECK(values(Bernoulli{tensor<bf16>({to_bf16(1.0078F)})}, DType::boolean, {1}) == Numbers{1});
  CHECK(values(Geometric{1 + 1e-15}, DType::i32, {1}) == Numbers{1});
  CHECK(refusal(Bernoulli{1.00001}) == Contains("from 0 to 1"));
  CHECK(refusal(Geometric{-1e-9}) == Contains("above 0"));
  CHECK(std::isnan(values(Bernoulli{tensor<float>({1.00001F})}, DType::f32, {1})[0]));
  CHECK(std::isnan(values(Bernoulli{tensor<e4m3>({to_e4m3(1.125F)})}, DType::f32, {1})[0]));
}

TEST_CASE("stochastic rounding keeps a NaN, with no complaint") {
  const Buffer<u32> status = test::reference().upload(std::vector<u32>{0});
  for (const DType dtype : Distribution(StochasticRound{}).family().dtypes()) {
    for (const Param& x : {Param(NAN), Param(tensor<float>({-NAN})), Param(Array(Numbers{NAN}))}) {
      const AnyBuffer out =
          test::filled(test::reference(), StochasticRound{x}, dtype, 1, key, {.status = status});
      CHECK(std::isnan(test::numbers_of(out)[0]));
    }
  }
  CHECK(status.read()[0] == 0);
}

/// The share of the picks that are the last entry, which must be alike from an array and a tensor.
double last_share(Numbers logits, double temperature, std::size_t masked = 0) {
  logits.insert(logits.begin(), masked, -inf);
  const Device device = Device::best();
  const auto picks = [&](const Param& given) {
    return values(Categorical{given, temperature}, DType::i32, {20000}, device);
  };
  const Numbers all = picks(Array(logits));
  CHECK(picks(device.upload(logits)) == all);
  return share_of(all, static_cast<double>(logits.size() - 1));
}

TEST_CASE("logits keep their odds whatever their size and temperature") {
  const double likelier = 1 / (1 + std::exp(-1.8));
  for (const std::size_t masked : {0, 1500}) {
    const auto is_near = [&](const Numbers& logits, double temperature, double wanted) {
      return std::abs(last_share(logits, temperature, masked) - wanted) < 0.018;
    };
    CHECK(is_near({-3e7 - 0.9, -3e7 + 0.9}, 1, likelier));
    CHECK(is_near({1, 1 + 1.8e-12}, 1e-12, likelier));
    CHECK(is_near({-1e300, -1e300}, 1, 0.5));
    CHECK(is_near({0, 1.8e-20}, 1e-20, likelier));
    CHECK(is_near({0, 1.8e30}, 1e30, likelier));
    CHECK(is_near({7, 1e30, 1e30}, 1e-20, 0.5));
    CHECK(is_near({3e38, -5}, inf, 0.5));
    CHECK(is_near({inf, 1e300, inf}, 1, 0.5));
    CHECK(last_share({1, 1 + 1e-12}, 0, masked) == 1);
    CHECK(last_share({3e38, inf}, 1e-20, masked) == 1);
  }
}

TEST_CASE("logits that lose nothing by rounding pick as their f32 do") {
  const Numbers logits = {0.1, 1.7, -0.3, 2.2, -1e300};
  const std::vector<float> rounded = {0.1F, 1.7F, -0.3F, 2.2F, -INFINITY};
  const auto picks = [](const Param& given) {
    return values(Categorical{given}, DType::i32, {1 << 16}, Device::best());
  };
  CHECK(picks(Array(logits)) == picks(Array(rounded)));
}

/// The covariance of a Gaussian process at `count` points, given its values at every `step`th.
Array posterior(u64 count, u64 step, double variance) {
  Numbers cov(count * count);
  for (u64 k = 0; k < cov.size(); ++k) {
    const u64 row = k / count;
    const double distance = (static_cast<double>(row) - static_cast<double>(k % count)) / 6;
    cov[k] = variance * std::exp(-distance * distance / 2);
  }
  for (u64 seen = 0; seen < count; seen += step) {
    const Numbers prior = cov;
    for (u64 k = 0; k < cov.size(); ++k) {
      const double gain = prior[k / count * count + seen] * (1 / prior[seen * count + seen]);
      cov[k] -= gain * prior[seen * count + k % count];
    }
  }
  return {cov, {count, count}};
}

TEST_CASE("a covariance is judged by its own scale") {
  const auto samples = [](const Array& cov) {
    const u64 size = cov.shape().back();
    return values(MultivariateNormal{Array(Numbers(size)), cov}, DType::f64, {4000, size},
                  Device::best());
  };
  const std::vector<Array> singular = {
      Array(Numbers{1, 1e-16, 1e-16, 0}, {2, 2}), Array(Numbers{1, 0, 0, -1e-17}, {2, 2}),
      posterior(50, 12, 1), posterior(50, 12, 1e12), posterior(49, 4, 3)};
  for (const Array& cov : singular) {
    const u64 size = cov.shape().back();
    const Numbers all = samples(cov);
    for (u64 entry = 0; entry < size; ++entry) {
      double squares = 0;
      for (u64 k = entry; k < all.size(); k += size) {
        squares += all[k] * all[k];
      }
      const Number variance = cov[entry * size + entry];
      CHECK(std::abs(squares / 4000 - variance) <= 0.15 * variance + 1e-5 * cov.greatest());
    }
  }
  for (const double unit : {1e-20, 1.0, 1e20}) {
    const Array indefinite(Numbers{unit, 2 * unit, 2 * unit, unit}, {2, 2});
    CHECK(refusal(MultivariateNormal{Array(Numbers(2)), indefinite}, DType::f64) ==
          Contains("positive semidefinite"));
  }
}

TEST_CASE("neither a small scale nor a large variance hides a wrong covariance") {
  const std::vector<Array> wrong = {
      Array(std::vector{1e-6F, 2e-6F, 2e-6F, 1e-6F}, {2, 2}),
      Array(Numbers{1e-6F, 2e-6F, 2e-6F, 1e-6F}, {2, 2}),
      Array(Numbers{1e-8F, 9e-9F, 0, 1e-8F}, {2, 2}),
      Array(Numbers{1e8, 0, 0, 0, 1, 2, 0, 2, 1}, {3, 3}),
      Array(Numbers{1e8, 0, 0, 0, 1, 0.9, 0, 0, 1}, {3, 3}),
      Array(Numbers{2.5e9, 0, 0, 0, 0, 100, 90, 90, 0, 90, 100, -90, 0, 90, -90, 100}, {4, 4})};
  for (const Array& cov : wrong) {
    CHECK(refusal(MultivariateNormal{Array(Numbers(cov.shape().back())), cov}, DType::f64) ==
          Contains("cov must be"));
  }
}

}  // namespace
}  // namespace variate
