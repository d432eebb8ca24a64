#include <algorithm>
#include <cmath>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;
using Numbers = std::vector<double>;

constexpr Key key{21, 22};

/// Row p holds the `count` values that `body` gives for stream p.
Numbers streamed(const Device& device, u64 streams, u32 count,
                 const std::function<AnyValue(RandomStream&, Value<u32>)>& body, Unroll unroll = {},
                 DType dtype = DType::f32) {
  const Kernel kernel({.name = "streamed", .workgroup_size = 8}, [&](KeyArg arg) {
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    RandomStream rng(arg, global_index());
    for_<u32>(0, count, unroll, [&](Value<u32> k) {
      out.store(global_index() * count + cast<u64>(k), cast(dtype, body(rng, k)));
    });
  });
  const AnyBuffer out = device.empty(dtype, streams * count);
  device.launch(kernel, streams, key, out);
  return test::numbers_of(out);
}

doctest::String mistake(const std::function<void(KeyArg, Out<float>)>& body) {
  return test::input_error([&] { Kernel("k", body); }).c_str();
}

double mean_of(const Numbers& x) {
  return std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
}

double covariance(const Numbers& x, const Numbers& y) {
  const double products = std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  return products / static_cast<double>(x.size()) - mean_of(x) * mean_of(y);
}

TEST_CASE("a fill with stream_key replays a stream of any one distribution") {
  const Device device = test::reference();
  for (const Distribution& distribution : test::typical_distributions()) {
    const Family& family = distribution.family();
    if (std::ranges::any_of(distribution.params(), &Param::is_array)) {
      continue;
    }
    for (const DType dtype : {DType::f32, DType::f64, DType::u32, DType::i64}) {
      if (!family.yields(dtype) || family.description.own_bits(dtype) < 32) {
        continue;
      }
      INFO(test::label(distribution, dtype));
      const auto next = [&](RandomStream& rng, auto) { return rng.next(dtype, distribution); };
      const Numbers all = streamed(device, 8, 41, next, {}, dtype);
      CHECK(Numbers(all.end() - 41, all.end()) ==
            test::numbers_of(test::filled(device, distribution, dtype, 41, stream_key(key, 7))));
    }
  }
}

/// Draws of 1, 2 and 4 words, some of them in a branch that the draws decide.
AnyValue mixed_draws(RandomStream& rng, Value<u32> /*k*/) {
  Var<float> sum(rng.next<float>(Normal{}));
  sum += cast<float>(rng.next<i32>(Poisson{.lam = 2}));
  if_(rng.next<bool>(Bernoulli{0.4}), [&] { sum += rng.next<float>(Beta{0.5, 3}); });
  return sum.read().any();
}

AnyValue steady_draws(RandomStream& rng, Value<u32> /*k*/) {
  const Value<float> z = rng.next<float>(Normal{});
  return (z + rng.next<float>(Gamma{2})).any();
}

TEST_CASE("a stream's values depend neither on the device nor on unrolling") {
  for (const auto body : {mixed_draws, steady_draws}) {
    const Numbers wanted = streamed(test::reference(), 16, 7, body);
    CHECK(streamed(test::reference(), 16, 7, body, {3}) == wanted);
    CHECK(streamed(test::reference(), 16, 7, body, {7}) == wanted);
    for (const Device& device : test::compiled_devices()) {
      if (!device.info().architecture.ends_with("emulated fma")) {
        CHECK_MESSAGE(streamed(device, 16, 7, body) == wanted, test::label(device));
      }
    }
  }
}

TEST_CASE("a stream spends each word once and in order, also in branches and nested loops") {
  const Device device = test::reference();
  const Kernel kernel({.name = "words", .workgroup_size = 1}, [](Out<u32> out, KeyArg arg) {
    RandomStream rng(arg, 5);
    Var<u32> count(0);
    const auto put = [&](Value<u32> word) {
      out[count] = word;
      count += 1;
    };
    const auto put_two = [&] {
      const Value<u64> both = rng.next<u64>(Bits{});
      put(low_half(both));
      put(high_half(both));
    };
    put(rng.next<u32>(Bits{}));
    for_<u32>(0, 5, [&](Value<u32> /*k*/) { put_two(); });
    for_<u32>(0, 6, [&](Value<u32> k) {
      for_<u32>(0, k, [&](Value<u32> /*j*/) { put(rng.next<u32>(Bits{})); });
      if_(k % 2 == 0, put_two);
    });
  });
  const Buffer<u32> out = device.empty<u32>(1 + 10 + 15 + 6);
  device.launch(kernel, 1, out, key);
  CHECK(test::bytes_of(out) ==
        test::bytes_of(test::filled(device, Bits{}, DType::u32, out.size(), stream_key(key, 5))));
}

TEST_CASE("in a short loop, a stream leaves no branch and no select behind") {
  const Kernel kernel("sum", [](Out<u32> out, KeyArg arg, Value<u32> steps) {
    RandomStream rng(arg, global_index());
    Var<u32> sum(0);
    for_<u32>(0, steps, [&](Value<u32> /*k*/) { sum += rng.next<u32>(Bits{}); });
    out[global_index()] = sum;
  });
  const auto count = [&](ir::Op op) {
    return std::ranges::count(kernel.program().kernel.instructions, op, &ir::Instruction::op);
  };
  CHECK(count(ir::Op::select) == 0);
  CHECK(count(ir::Op::break_) == 4);
  CHECK(count(ir::Op::if_) == 4);
}

TEST_CASE("draws are uncorrelated within a stream, between streams and with the key's fill") {
  constexpr u64 streams = 1 << 16;
  constexpr u32 count = 6;
  const auto body = [](RandomStream& rng, Value<u32> k) {
    Var<float> x(0);
    if_(k % 3 == 0, [&] { x = rng.next<float>(Normal{}); });
    if_(k % 3 == 1, [&] { x = cast<float>(rng.next<bool>(Bernoulli{})); });
    if_(k % 3 == 2, [&] { x = rng.next<float>(Gamma{2}); });
    return x.read().any();
  };
  const Device device = Device::best();
  const Numbers all = streamed(device, 2 * streams, count, body);
  std::vector<Numbers> columns = {
      test::numbers_of(test::filled(device, Normal{}, DType::f32, streams, key))};
  for (u32 k = 0; k < count; ++k) {
    for (const auto& [factor, offset] : {std::pair{1U, 0U}, {1U, 1U}, {2U, 0U}}) {
      columns.emplace_back(streams);
      for (u64 p = 0; p < streams; ++p) {
        columns.back()[p] = all[(factor * p + offset) * count + k];
      }
    }
  }
  CHECK(mean_of(columns[4]) == doctest::Approx(0.5).epsilon(0.01));
  for (std::size_t a = 0; a < columns.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const Numbers& x = columns[a];
      const Numbers& y = columns[b];
      const double correlation = covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
      CHECK(std::abs(correlation) < 5.5 / std::sqrt(streams));
    }
  }
}

TEST_CASE("a stream draws from a table") {
  const Device device = test::reference();
  const Weights weights({1, 0, 5, 2});
  const Kernel kernel({.name = "table", .workgroup_size = 1},
                      [](Out<i32> out, In<u64> table, KeyArg arg) {
                        const Discrete discrete{DiscreteTable(table, DiscreteMethod::alias)};
                        RandomStream rng(arg, 3);
                        for_<u64>(0, 20, [&](Value<u64> k) { out[k] = rng.next<i32>(discrete); });
                      });
  const Buffer<i32> out = device.empty<i32>(20);
  device.launch(kernel, 1, out, weights.table(DiscreteMethod::alias, device), key);
  CHECK(test::bytes_of(out) == test::bytes_of(test::filled(device, Discrete{weights}, DType::i32,
                                                           20, stream_key(key, 3))));
}

TEST_CASE("two draws from a stream in one expression are an error") {
  const doctest::String twice = mistake([](KeyArg arg, Out<float> out) {
    RandomStream rng(arg, 0);
    out[0] = rng.next<float>(Normal{}) - rng.next<float>(Uniform{});
  });
  CHECK(twice == Contains(("_test.cpp:" + std::to_string(__LINE__ - 2)).c_str()));
  CHECK(twice == Contains("a statement of its own"));
  CHECK(mistake([](KeyArg arg, Out<float> out) {
          RandomStream rng(arg, 0);
          for_<i32>(0, rng.next<i32>(Poisson{2}),
                    [&](Value<i32> k) { out[k] = rng.next<float>(Normal{}); });
        }) == "nothing was thrown");
}

TEST_CASE("a permutation shares its stream with no other distribution") {
  CHECK(mistake([](KeyArg arg, Out<float> out) {
          RandomStream rng(arg, 0);
          out[0] = rng.next<float>(Permutation{5});
          out[1] = rng.next<float>(Normal{});
        }) == Contains("a stream of its own"));
}

TEST_CASE("one key cannot feed draws whose elements own different numbers of bits") {
  const auto both = [](const Distribution& other, DType dtype, u64 first, u64 second) {
    return mistake([&](KeyArg arg, Out<float> out) {
      const Value<u64> n = global_index();
      if_(n > 0, [&] { out[0] = draw<float>(Normal{}, fold_in(arg, first), 2 * n); });
      out[1] = cast<float>(draw_line(dtype, other, fold_in(arg, second), 2 * n + 1, 1));
    });
  };
  CHECK(both(Bernoulli{}, DType::boolean, 1, 1) == Contains("take both from a RandomStream"));
  CHECK(both(Gamma{2}, DType::f32, 1, 1) == Contains("gamma owns 64 bits"));
  CHECK(both(Normal{}, DType::f64, 1, 1) == Contains("owns 32"));
  CHECK(both(Gamma{2}, DType::f32, 1, 2) == "nothing was thrown");
  CHECK(both(Exponential{}, DType::f32, 1, 1) == "nothing was thrown");
  CHECK(mistake([](KeyArg arg, Out<float> out) {
          const auto gamma = [](Value<u64> seed, Value<u64> stream) {
            return draw<float>(Gamma{2}, {seed, stream}, 1);
          };
          out[0] = draw<float>(Normal{}, arg, 2);
          out[1] = call({"gamma"}, gamma, arg.seed, arg.stream);
        }) == Contains("would share words"));
}

enum class Mixing : u8 { by_stream, shares_word, skips_rejection, adds_two, reads_too, wraps };

/// With the probability p a normal around -10, and otherwise a gamma.
struct Mixture {
  Param how;
  Param p = 0.5;
  Param shape = 1;

  static Description describe() {
    return {.name = "mixture",
            .params = {{"how", &Mixture::how},
                       {"p", &Mixture::p, range::probability},
                       {"shape", &Mixture::shape}},
            .own_bits = own_draws<2>};
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const Normal normal{.loc = -10};
    const Gamma gamma{shape};
    switch (static_cast<Mixing>(how.number())) {
      case Mixing::shares_word: return {select(unit(draws[0]) < p.as<Real>(), normal(draws), 1)};
      case Mixing::adds_two: return {normal(draws) + Laplace{}(draws)};
      case Mixing::skips_rejection: {
        const Value<bool> is_other = unit(draws[2]) < p.as<Real>();
        const Attempt attempt = gamma(draws);
        return {select(is_other, -10, Value<Real>(attempt.value)), is_other || attempt.accepted};
      }
      case Mixing::wraps: {
        const Attempt attempt = gamma(draws);
        return {Value<Real>(attempt.value) * unit(draws[2]), attempt.accepted && draws[3] > 9};
      }
      case Mixing::reads_too: unit(draws[0]); break;
      case Mixing::by_stream: break;
    }
    RandomStream rng(draws);
    Var<Real> x(0);
    if_(
        rng.next<bool>(Bernoulli{p}), [&] { x = rng.next<Real>(normal); },
        [&] { x = rng.next<Real>(gamma); });
    return {x};
  }
};

TEST_CASE("a sampler mixes built-ins through a stream") {
  constexpr u64 size = 1 << 20;
  const Mixture mixture{Mixing::by_stream};
  const Numbers all =
      test::numbers_of(test::filled(Device::best(), mixture, DType::f32, size, key));
  Numbers normals;
  Numbers gammas;
  std::ranges::partition_copy(all, std::back_inserter(normals), std::back_inserter(gammas),
                              [](double x) { return x < 0; });
  CHECK(std::abs(static_cast<double>(normals.size()) / size - 0.5) < 0.0025);
  CHECK(std::abs(mean_of(normals) + 10) < 0.007);
  CHECK(std::abs(covariance(normals, normals) - 1) < 0.01);
  CHECK(std::abs(mean_of(gammas) - 1) < 0.007);

  const FillOptions shard{.first = 1000, .tuning = {2, 6, 1, 4}};
  CHECK(test::numbers_of(test::filled(test::reference(), mixture, DType::f32, 99, key, shard)) ==
        Numbers(all.begin() + 1000, all.begin() + 1099));
  const auto next = [&](RandomStream& rng, auto) { return rng.next(DType::f32, mixture); };
  const Numbers drawn = streamed(test::reference(), 8, 9, next);
  CHECK(Numbers(drawn.begin(), drawn.begin() + 9) ==
        test::numbers_of(
            test::filled(test::reference(), mixture, DType::f32, 9, stream_key(key, 0))));
}

TEST_CASE("a parameter that a sampler hands on is checked against the built-in's range") {
  const Mixture mixture{.how = Mixing::by_stream, .p = 0, .shape = -1};
  CHECK(std::isnan(
      test::numbers_of(test::filled(test::reference(), mixture, DType::f32, 1, key))[0]));
}

TEST_CASE("a sampler that would correlate or bias its parts is refused") {
  const auto refusal = [](Mixing how) -> doctest::String {
    const auto sample = [&] { test::filled(test::reference(), Mixture{how}, DType::f32, 1, key); };
    return test::input_error(sample).c_str();
  };
  CHECK(refusal(Mixing::shares_word) == Contains("would be correlated; declare one RandomStream"));
  CHECK(refusal(Mixing::adds_two) == Contains("would be correlated"));
  CHECK(refusal(Mixing::skips_rejection) == Contains("would bias its values"));
  CHECK(refusal(Mixing::reads_too) == Contains("in use already"));
  CHECK(refusal(Mixing::wraps) == "nothing was thrown");
}

}  // namespace
}  // namespace variate
