#include <cmath>

#include <doctest/doctest.h>

#include "tests/support/alone.hpp"
#include "tests/support/devices.hpp"
#include "variate/distributions/fill/tuning/tuning_search.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// A made-up device, on which each step away from one tuning costs time.
sampling::TunedWork made_up_work(const Tuning& tuning) {
  if (tuning.workgroup_size > 256 || tuning.values_per_thread > 128) {
    throw InputError("too large");
  }
  const double steps = std::abs(std::log2(tuning.line_size / 8.0)) +
                       std::abs(std::log2(tuning.values_per_thread / 64.0)) +
                       std::abs(std::log2(tuning.unroll / 2.0)) +
                       std::abs(std::log2(tuning.workgroup_size / 512.0));
  return {tuning, [=](int repeats) { return repeats * (1 + steps); }};
}

TEST_CASE("the search finds the fastest tuning that can be had") {
  const TuneResult result = sampling::search_tunings({1, 4, 4, 32}, made_up_work, no_limit);
  CHECK(result.best == Tuning{8, 64, 2, 256});
  CHECK(result.best_seconds == 2);
  CHECK(result.usual_seconds == 13);
}

TEST_CASE("with no time, the search keeps the usual tuning or an earlier best") {
  const TuneResult result = sampling::search_tunings({1, 4, 4, 32}, made_up_work, 0);
  CHECK(result.best == Tuning{1, 4, 4, 32});
  CHECK(result.tunings_tried == 1);
  const Tuning earlier{2, 4, 2, 32};
  CHECK(sampling::search_tunings({1, 4, 4, 32}, made_up_work, 0, earlier).best == earlier);
  CHECK_THROWS_AS(sampling::search_tunings({1, 4, 4, 32}, made_up_work, -1), InputError);
}

TEST_CASE("a kernel's best tuning is remembered by its source, and fields of 0 stay 0") {
  const auto tunable_for = [](u32 value) {
    return Tunable({.workgroup_size = 2}, [=](const Tuning& tuning) {
      if (tuning.workgroup_size > 8) {
        throw InputError("too large");
      }
      return Kernel({.name = "tuned", .workgroup_size = tuning.workgroup_size},
                    [=](Out<u32> out) { out[0] = value; });
    });
  };
  const Device& device = test::reference();
  const Buffer<u32> out = device.empty<u32>(1);
  const auto launch = [&](const Kernel& kernel, const Tuning& tuning) {
    device.launch(kernel, tuning.workgroup_size == 8 ? 1 : 20'000, out);
  };
  const TuneResult result = tunable_for(1).tune(device, launch, no_limit);
  CHECK(result.tunings_tried == 4);
  CHECK(result.is_remembered);
  CHECK(tunable_for(1).tuning(device) == result.best);
  const Tuning with_values{.values_per_thread = 8, .workgroup_size = 2};
  const auto same_kernel = [](const Tuning& /*tuning*/) {
    return Kernel({.name = "tuned", .workgroup_size = 2}, [](Out<u32> to) { to[0] = 1; });
  };
  CHECK(Tunable(with_values, same_kernel).tuning(device) == with_values);
  CHECK(tunable_for(2).tuning(device) == Tuning{.workgroup_size = 2});
  CHECK(tunable_for(1).tuning(Device::open("cpu")) == Tuning{.workgroup_size = 2});
}

TEST_CASE("the search stays within a tuning's limits, though more is always faster") {
  const auto work = [](const Tuning& tuning) -> sampling::TunedWork {
    return {tuning, [=](int repeats) {
              return 1e9 * repeats / tuning.values_per_thread / tuning.workgroup_size;
            }};
  };
  const TuneResult result = sampling::search_tunings({0, 4, 0, 64}, work, no_limit, std::nullopt);
  CHECK(result.best == Tuning{0, 65536, 0, 1024});
}

TEST_CASE("with no cache, a kernel of one's own keeps what it found, and no other gets it") {
  if (!test::is_alone({{"VARIATE_CACHE_MAX_MB", "0"}})) {
    return;
  }
  const Device& device = test::reference();
  const Buffer<u32> out = device.empty<u32>(1);
  const auto build = [](const Tuning& /*tuning*/) {
    return Kernel({.name = "tuned", .workgroup_size = 1}, [](Out<u32> to) { to[0] = 1; });
  };
  const auto launch = [&](const Kernel& kernel, const Tuning& tuning) {
    device.launch(kernel, tuning.workgroup_size == 2 ? 20'000 : 1, out);
  };
  const Tunable tunable({.workgroup_size = 2}, build);
  const TuneResult result = tunable.tune(device, launch, no_limit);
  CHECK_FALSE(result.is_remembered);
  CHECK(tunable.tuning(device) == result.best);
  CHECK(Tunable({.workgroup_size = 2}, build).tuning(device) == Tuning{.workgroup_size = 2});
}

}  // namespace
}  // namespace variate
