#include "tools/cli/commands/timing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/fill/fill.hpp"

namespace variate::cli {
namespace {

/// It reads no draw, so the engine is dead code and only the skeleton's stores are left.
struct Ones {
  static Description describe() {
    return {.name = "ones", .output = Output::flag, .yields_fp8 = true};
  }

  Value<bool> operator()(const AnyDraws& /*draws*/) const { return true; }
};

/// Short work is repeated for this long, to hide the clock's grain and a launch's latency.
constexpr double seconds_a_turn = 0.005;
constexpr double max_repeats = 1000;
constexpr std::size_t min_turns = 5;

int warm_up(const Trial& trial) {
  trial(1);  // This one compiles, and touches the memory.
  return static_cast<int>(std::clamp(seconds_a_turn / trial(1), 1.0, max_repeats));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

std::vector<std::function<void()>> plain_fills(const AnyBuffer& out) {
  const int line_size = 16 / size_of(out.dtype());
  std::vector<std::function<void()>> fills;
  for (const int lines : {1, 4, 16}) {
    const Tuning tuning{.line_size = line_size, .values_per_thread = lines * line_size};
    fills.emplace_back([=] { fill(out, Ones{}, Key{}, {.tuning = tuning}); });
  }
  return fills;
}

Trial timed_on(const Device& device, const std::function<void()>& work) {
  return [=](int repeats) {
    return device.time([&] {
      for (int k = 0; k < repeats; ++k) {
        work();
      }
    });
  };
}

std::vector<double> interleaved_medians(std::span<const Trial> trials, double seconds_each) {
  std::vector<int> repeats(trials.size());
  std::ranges::transform(trials, repeats.begin(), warm_up);

  std::vector<std::vector<double>> timings(trials.size());
  double seconds_left = seconds_each * static_cast<double>(trials.size());
  for (std::size_t turn = 0; turn < min_turns || seconds_left > 0; ++turn) {
    for (std::size_t k = 0; k < trials.size(); ++k) {
      const double seconds = trials[k](repeats[k]);
      timings[k].push_back(seconds / repeats[k]);
      seconds_left -= std::max(seconds, seconds_a_turn);
    }
  }
  std::vector<double> medians(trials.size());
  std::ranges::transform(timings, medians.begin(), median);
  return medians;
}

std::string tuning_text(const Tuning& tuning) {
  return fmt::format("--line-size {} --values-per-thread {} --unroll {} --workgroup-size {}",
                     tuning.line_size, tuning.values_per_thread, tuning.unroll,
                     tuning.workgroup_size);
}

}  // namespace variate::cli
