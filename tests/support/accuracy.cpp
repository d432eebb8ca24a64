#include "tests/support/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"

namespace variate::test {
namespace {

constexpr double infinite_error = std::numeric_limits<double>::infinity();

template <class Real, class Wide>
double ulps_from(Real result, Wide exact) {
  using Limits = std::numeric_limits<Real>;
  if (!std::isfinite(exact) || exact == 0 || std::isinf(static_cast<Real>(exact))) {
    const Real expected = std::isnan(exact) ? Limits::quiet_NaN() : static_cast<Real>(exact);
    return ir::to_bits(result) == ir::to_bits(expected) ? 0 : infinite_error;
  }
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(result - exact), Limits::digits - 1 - exponent));
}

Worst measure_on_all_cores(std::span<const float> results, u32 first, u32 stride,
                           const Measure& measure) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<Worst> shares(cores);
  const auto measure_share = [&](std::size_t core) {
    Worst worst;
    const std::size_t end = results.size() * (core + 1) / cores;
    for (std::size_t i = results.size() * core / cores; i < end; ++i) {
      const auto word = static_cast<u32>(first + i * stride);
      worst.note(measure(word, results[i]), word);
    }
    shares[core] = worst;
  };
  std::vector<std::thread> threads;
  threads.reserve(cores);
  for (std::size_t core = 0; core < cores; ++core) {
    threads.emplace_back(measure_share, core);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  return std::ranges::max(shares, {}, &Worst::error);
}

}  // namespace

double ulp_error(float result, double exact) {
  return ulps_from(result, exact);
}

double ulp_error(double result, long double exact) {
  static_assert(std::numeric_limits<long double>::digits >= 64, "it must be wider than double");
  return ulps_from(result, exact);
}

void Worst::note(double other_error, u64 other_input) {
  if (std::isnan(other_error)) {
    *this = {infinite_error, other_input};
  } else if (other_error > error) {
    *this = {other_error, other_input};
  }
}

void report(std::string_view what, const Worst& worst, double bound) {
  const std::string line =
      fmt::format("{}: at most {:.4g}, at the input {:#x}", what, worst.error, worst.input);
  fmt::print("{}\n", line);
  INFO(line);
  CHECK(worst.error <= bound);
}

std::vector<Device> other_devices() {
  std::vector<Device> devices = compiled_devices();
  devices.push_back(flushing_reference());
  return devices;
}

Worst sweep(const Device& device, u32 stride, const WordFunction& function,
            const Measure& measure) {
  const Kernel kernel("sweep", [&](Value<u32> first, Out<float> out) {
    const auto i = global_index();
    if_(i < out.size(), [&] { out[i] = function(first + cast<u32>(i) * stride); });
  });
  const u64 total = u64{std::numeric_limits<u32>::max()} / stride + 1;
  const u64 chunk = std::min(total, u64{1} << 24);
  const Buffer<float> buffer = device.empty<float>(chunk);
  std::vector<float> storage(chunk);

  Worst worst;
  for (u64 done = 0; done < total; done += chunk) {
    const std::span results(storage.data(), std::min(chunk, total - done));
    const Buffer<float> out = buffer.slice(0, results.size());
    const auto first = static_cast<u32>(done * stride);
    device.launch(kernel, out.size(), first, out);
    out.read_bytes(std::as_writable_bytes(results));
    const Worst of_chunk = measure_on_all_cores(results, first, stride, measure);
    worst.note(of_chunk.error, of_chunk.input);
  }
  return worst;
}

}  // namespace variate::test
