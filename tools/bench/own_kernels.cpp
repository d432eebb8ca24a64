// What drawing in a kernel of your own costs, and what reporting a bad parameter does.

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include "tools/bench/heston.hpp"
#include "variate/variate.hpp"

namespace variate::bench {
namespace {

struct Row {
  std::string name;
  std::function<double()> measure;
};

/// The rows take turns, so that a drift of the machine touches all alike.
void print_medians(const std::vector<Row>& rows, int rounds, double unit, std::string_view units) {
  std::vector<std::vector<double>> seconds(rows.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t k = 0; k < rows.size(); ++k) {
      seconds[k].push_back(rows[k].measure());
    }
  }
  for (std::size_t k = 0; k < rows.size(); ++k) {
    std::ranges::sort(seconds[k]);
    fmt::print("{:<44}{:9.3f} {}\n", rows[k].name, seconds[k][rounds / 2] / unit, units);
  }
}

void time_heston(const Device& device) {
  const u64 paths = device.info().kind == DeviceKind::gpu ? 1 << 22 : 1 << 14;
  const Buffer<float> payoffs = device.empty<float>(paths);
  const auto row = [&](const std::string& name, const Kernel& kernel) {
    device.prepare(kernel);
    const auto launch = [=] { device.launch(kernel, paths, payoffs, Key{.seed = 42}); };
    return Row{fmt::format("{} Heston paths by {}", paths, name),
               [=] { return device.time(launch); }};
  };
  print_medians({row("RandomStream", heston_by_stream()), row("lines of 2", heston_by_lines(2)),
                 row("lines of 4", heston_by_lines(4)), row("lines of 8", heston_by_lines(8))},
                51, 1e-3, "ms");
}

/// The time on the host, over batches that are too short to fill the device's queue.
void time_small_calls(const Device& device) {
  const Bernoulli coin{.p = device.upload(std::vector<float>(16, 0.5F))};
  const auto row = [&](const std::string& name, DType dtype, const FillOptions& options) {
    const AnyBuffer out = device.empty(dtype, 16);
    const auto batch = [=] {
      constexpr int calls = 200;
      const auto start = std::chrono::steady_clock::now();
      for (int k = 0; k < calls; ++k) {
        fill(out, coin, Key{.seed = 42}, options);
      }
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      device.synchronize();
      return time.count() / calls;
    };
    return Row{"bernoulli of a tensor, " + name, batch};
  };
  print_medians({row("reported", DType::i32, {}), row("NaN for a marker", DType::f32, {})}, 501,
                1e-6, "µs");
}

}  // namespace
}  // namespace variate::bench

int main(int argc, char** argv) try {
  using variate::Device;
  const Device device = argc > 1 ? Device::open(argv[1]) : Device::best();
  fmt::print("{}: {}\n", device.info().name, device.info().description);
  variate::bench::time_heston(device);
  variate::bench::time_small_calls(device);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
