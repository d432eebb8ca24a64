#include <algorithm>
#include <cmath>
#include <thread>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

std::string refusal(const Distribution& distribution, DType dtype = DType::f32,
                    const FillOptions& options = {}) {
  return test::input_error(
      [&] { test::filled(test::reference(), distribution, dtype, 2, {}, options); });
}

std::string refusal(const Tuning& tuning) {
  return refusal(Normal{}, DType::f32, {.tuning = tuning});
}

TEST_CASE("a bad parameter is named, with its range") {
  CHECK(refusal(Normal{.scale = -1}) == "normal: scale must be finite and 0 or more, not -1");
  CHECK(refusal(Normal{.loc = NAN}) == "normal: loc must be finite, not nan");
  CHECK(refusal(Uniform{.high = INFINITY}) == "uniform: high must be finite, not inf");
  CHECK(refusal(Uniform{2, 1}) == "uniform: high (1) is below low (2); swap them");
  CHECK(refusal(Beta{0, 1}) == "beta: a must be finite and above 0, not 0");
  CHECK(refusal(Bernoulli{1.5}) == "bernoulli: p must be from 0 to 1, not 1.5");
  CHECK(refusal(Gamma{}) == "gamma needs the parameter shape, which must be finite and 0 or more");
}

TEST_CASE("a dtype that cannot hold the values is refused, and one that can is named") {
  CHECK(refusal(Normal{}, DType::i32).ends_with("choose from f16, bf16, f32, f64"));
  CHECK(refusal(Normal{.scale = 2e4}, DType::f16).ends_with("use the dtype f32"));
  CHECK(refusal(Normal{.scale = 1e38}).ends_with("use the dtype f64"));
  CHECK(refusal(Normal{.scale = 2e-37}).ends_with("use the dtype f64"));
  CHECK(refusal(Normal{.scale = 1e-40}).ends_with("use the dtype f64"));
  CHECK(refusal(Normal{1e-33, 1e-37}).ends_with("use the dtype f64"));
  CHECK(refusal(Triangular{1e-33, 1.0002e-33, 1.001e-33}).ends_with("use the dtype f64"));
  CHECK(refusal(TruncatedNormal{1e-33, 1e-37, 0, 1}).ends_with("use the dtype f64"));
  CHECK(refusal(Normal{.scale = 1e308}, DType::f64).ends_with("rescale the parameters"));
  CHECK(refusal(Gamma{.shape = 1e5}, DType::f16).ends_with("use the dtype f32"));
  CHECK(refusal(Gamma{.shape = 1e60}).ends_with("use the dtype f64"));
  CHECK(refusal(Beta{1e60, 1}).ends_with("use the dtype f64"));
  CHECK(refusal(Uniform{1.001, 1.002}, DType::bf16).starts_with("uniform: no bf16 lies in"));
}

TEST_CASE("only stochastic rounding gives an fp8, and the others point to it") {
  for (const Family* family : catalogue()) {
    for (const DType dtype : {DType::e4m3, DType::e5m2}) {
      CHECK(family->yields(dtype) == (family->name() == "stochastic_round"));
    }
  }
  CHECK(refusal(Normal{}, DType::e4m3) ==
        "normal cannot be sampled as e4m3; sample f32 and narrow it with stochastic_round, or "
        "choose from f16, bf16, f32, f64");
  CHECK(refusal(Bits{}, DType::e5m2).starts_with("bits cannot be sampled as e5m2; choose from i8"));
}

TEST_CASE("an unknown name gets the nearest one") {
  const auto error = test::input_error;
  CHECK(error([] { find_distribution("nromal"); }).ends_with("did you mean 'normal'?"));
  CHECK(error([] { find_distribution("normal").set("sacle", 1); }).ends_with("mean 'scale'?"));
  CHECK(error([] {
          find_distribution("normal").set("sigma", 1);
        }).ends_with("from loc, scale, method"));
  CHECK(error([] { find_engine("philox"); }).ends_with("did you mean 'philox4x32_10'?"));
  CHECK(error([] { find_distribution("a\nb"); }).find('\n') == std::string::npos);
}

TEST_CASE("an impossible tuning or index is refused") {
  CHECK(refusal(Tuning{4, 6}).starts_with("the line size 4 does not divide the 6 values"));
  CHECK(refusal(Tuning{17}) == "the line size cannot be 17; choose 1 to 16");
  CHECK(refusal(Tuning{.unroll = -1}).starts_with("the unroll cannot be -1"));
  CHECK(refusal(Tuning{16, 16384, 1024}).ends_with("unroll at most 16"));
  CHECK(refusal(Normal{}, DType::f32, {.first = ~u64{0}}).find("past 2^64") != std::string::npos);
}

TEST_CASE("a tuning that is partly given is completed to fit") {
  const auto completed = [](Tuning tuning) {
    return fill_tuning(Normal{}, DType::f32, DeviceKind::gpu, {.tuning = tuning});
  };
  CHECK(completed({.values_per_thread = 6}).line_size == 2);
  CHECK(completed({.line_size = 7}).values_per_thread % 7 == 0);
  CHECK(completed({4, 8, 100}).unroll == 2);
}

TEST_CASE("a completed tuning is one that can be asked for") {
  FillOptions options{.engine = "xorwow", .tuning = {5, 65535}};
  options.tuning = fill_tuning(Bits{}, DType::u16, DeviceKind::cpu, options);
  CHECK(fill_tuning(Bits{}, DType::u16, DeviceKind::cpu, options) == options.tuning);
}

TEST_CASE("a copy of an engine is not taken for another that lay at its address") {
  for (const char* name : {"philox4x32_10", "threefry4x32_20"}) {
    const Engine copy = find_engine(name);
    const auto words = [](const Engine& engine) {
      return test::bytes_of(
          test::filled(test::reference(), Bits{}, DType::u32, 4, {}, {.engine = engine}));
    };
    CHECK(words(copy) == words(find_engine(name)));
  }
}

u64 cache_requests() {
  const runtime::CacheCounters counters = runtime::cache_counters();
  return counters.compiles + counters.disk_hits + counters.memory_hits;
}

TEST_CASE("a new seed, size, index or parameter does not even reach the cache") {
  const Device device = Device::best();
  test::filled(device, Gamma{2}, DType::f32, 10, {1});
  const u64 before = cache_requests();
  test::filled(device, Gamma{0.5, 7}, DType::f32, 1001, {2, 3}, {.first = 77});
  CHECK(cache_requests() == before);
  test::filled(device, Gamma{Param::comptime(2.25)}, DType::f32, 10, {1});
  CHECK(cache_requests() == before + 1);
}

TEST_CASE("many threads may fill at once, from a cold start") {
  const auto make = [](const Device& device) {
    const FillOptions options{.tuning = {.line_size = 2, .values_per_thread = 14}};
    return test::bytes_of(test::filled(device, Normal{}, DType::f32, 30'000, {5}, options));
  };
  std::vector<test::Bytes> results(6);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (test::Bytes& result : results) {
      threads.emplace_back([&] { result = make(Device::best()); });
    }
  }
  const bool all_right = results == std::vector(6, make(test::reference()));
  CHECK(all_right);
}

/// Word 0 is its own, and the others come from the side sequence.
struct NthWord {
  Param number;

  static Description describe() {
    return {.name = "nth_word", .params = {{"number", &NthWord::number}}, .output = Output::word};
  }
  Value<u32> operator()(const AnyDraws& draws) const {
    return draws.word32(static_cast<int>(number.number()));
  }
};

TEST_CASE("no two draws of neighbouring elements or keys share a word") {
  std::vector<double> words;
  for (const Key key : {Key{0, 0}, Key{1, 0}, Key{0, 1}}) {
    for (int number = 0; number < 10; ++number) {
      const std::vector<double> more = test::numbers_of(
          test::filled(test::reference(), NthWord{Param::comptime(number)}, DType::u32, 16, key));
      words.insert(words.end(), more.begin(), more.end());
    }
  }
  std::ranges::sort(words);
  CHECK(std::ranges::adjacent_find(words) == words.end());
  CHECK(refusal(NthWord{1}, DType::u32).ends_with("give it as Param::comptime(...)"));
}

}  // namespace
}  // namespace variate
