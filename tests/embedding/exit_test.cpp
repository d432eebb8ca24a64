#include <cstdlib>

#include <doctest/doctest.h>

#include "tests/support/alone.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

/// Uses what the library makes once and keeps. Each new line size traces its kernels anew.
std::vector<double> use_everything(const Device& device, int line_size) {
  const Buffer<double> out = device.empty<double>(3);
  std::vector<double> all;
  const auto take = [&](const Distribution& distribution, const char* engine) {
    fill(out, distribution, Key{}, {.engine = engine, .tuning = {.line_size = line_size}});
    std::ranges::copy(out.read(), std::back_inserter(all));
  };
  take(Cauchy{}, "xorwow");
  take(Exponential{}, "mrg32k3a");
  take(Poisson{.lam = 50, .method = CountMethod::table}, "lfsr113");
  take(Choice{Array(std::vector{1.0, 2.0, 3.0})}, "philox4x32_10");
  const DeviceKeys keys(device, Key{});
  keys.advance();
  all.push_back(static_cast<double>(keys.read().at(0).stream));
  const Kernel normal =
      fill_kernel(Normal{}, DType::f32, DeviceKind::gpu, {.tuning = {.line_size = line_size}});
  for (const Target target : {Target::cuda, Target::hip, Target::wgsl}) {
    all.push_back(emit(normal, target).empty() ? 0 : 1);
  }
  return all;
}

std::string error_of_new_kernel(const Device& device) {
  try {
    use_everything(device, 2);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("a static destructor may use all that the program did") {
  // The second process finds its kernels in the cache, so it has compiled nothing by its exit.
  const bool is_first = is_alone();
  if (!is_first && !is_alone()) {
    return;
  }
  static std::vector<double> expected;
  // It runs after the destructor of every static that is made from here on.
  std::atexit([] {
    const Device cpu = Device::open("cpu");
    const std::string message = error_of_new_kernel(cpu);
    if (use_everything(Device::open("reference"), 2) != expected ||
        use_everything(cpu, 1) != expected || !message.starts_with("the process is ending")) {
      std::_Exit(1);
    }
  });
  expected = use_everything(Device::open("cpu"), 1);
  CHECK(expected.size() == 16);
}

}  // namespace
}  // namespace variate::test
