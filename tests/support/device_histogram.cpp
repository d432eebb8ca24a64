#include "tests/support/device_histogram.hpp"

#include <algorithm>
#include <bit>

#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

// Values are compared by rank: a u32 that is in their order.

constexpr u32 sign = 1U << 31;
constexpr u32 bins = 256;
constexpr u32 values_per_thread = 256;

template <class T>
Value<u32> rank_of(Value<T> x) {
  if constexpr (std::same_as<T, float>) {
    const Value<u32> bits = bit_cast<u32>(x);
    // Both zeros have one rank.
    return select(bits >= sign, 0 - bits, bits | sign);
  } else {
    return cast<u32>(x) ^ (std::is_signed_v<T> ? sign : 0);
  }
}

double value_of(DType dtype, u32 rank) {
  if (dtype == DType::f32) {
    return std::bit_cast<float>(rank >= sign ? rank ^ sign : 0 - rank);
  }
  return is_signed(dtype) ? static_cast<double>(rank) - sign : rank;
}

u32 rank_of(DType dtype, double x) {
  if (dtype == DType::f32) {
    const auto bits = std::bit_cast<u32>(static_cast<float>(x));
    return bits >= sign ? 0 - bits : bits | sign;
  }
  return static_cast<u32>(is_signed(dtype) ? x + sign : x);
}

/// After the bins, `totals` holds the greatest rank and the least one's complement.
template <class T>
void count(In<T> values, In<u32> all_edges, InOut<u32> totals) {
  const Shared<u32> edges("edges", bins);
  const Shared<u32> counts("counts", bins);
  const Value<u32> own = local_index();
  edges[own] = all_edges[own];
  counts[own] = 0;
  barrier();

  Var<u32> least(~0U, "least");
  Var<u32> greatest(0U, "greatest");
  const Value<u32> first = workgroup_index() * (bins * values_per_thread) + own;
  for_<u32>(0, values_per_thread, [&](Value<u32> turn) {
    const Value<u32> i = first + turn * bins;
    break_if(cast<u64>(i) >= values.size());
    const Value<u32> rank = rank_of<T>(values[i]);
    Value<u32> bin = 0;
    for (u32 step = bins / 2; step > 0; step /= 2) {
      bin = select(edges[bin + (step - 1)] < rank, bin + step, bin);
    }
    counts[bin].atomic(Atomic::add, 1);
    least = min(least, rank);
    greatest = max(greatest, rank);
  });
  const auto larger = [](Value<u32> a, Value<u32> b) { return max(a, b); };
  const Value<u32> top = workgroup_reduce(greatest.read(), larger);
  const Value<u32> bottom = workgroup_reduce(~least, larger);
  totals[own].atomic(Atomic::add, counts[own]);
  if_(own < 2, [&] { totals[bins + own].atomic(Atomic::max, select(own == 0, top, bottom)); });
}

template <class T>
Kernel kernel_of() {
  return Kernel(
      {.name = "histogram", .workgroup_size = bins},
      [](In<T> values, In<u32> edges, InOut<u32> totals) { count(values, edges, totals); });
}

Kernel kernel_for(DType dtype) {
  switch (dtype) {
    case DType::f32: return kernel_of<float>();
    case DType::i32: return kernel_of<i32>();
    case DType::u32: return kernel_of<u32>();
    default: throw Error("a histogram on a device takes f32, i32 or u32");
  }
}

std::vector<u32> padded_ranks(DType dtype, const std::vector<double>& edges) {
  if (edges.size() >= bins) {
    throw Error("a histogram on a device takes at most 255 edges");
  }
  std::vector<u32> ranks(bins, ~0U);
  std::ranges::transform(edges, ranks.begin(), [&](double x) { return rank_of(dtype, x); });
  return ranks;
}

}  // namespace

DeviceHistogram::DeviceHistogram(Device device, DType dtype, const std::vector<double>& edges)
    : device_(std::move(device)),
      dtype_(dtype),
      kernel_(kernel_for(dtype)),
      edges_(device_.upload(padded_ranks(dtype, edges))),
      counts_(edges.size() + 1) {}

void DeviceHistogram::add(const AnyBuffer& values) {
  const Buffer<u32> totals = device_.upload(std::vector<u32>(bins + 2));
  const u64 tile = u64{bins} * values_per_thread;
  device_.launch(kernel_, (values.size() + tile - 1) / tile * bins, values, edges_, totals);
  const std::vector<u32> found = totals.read();
  for (std::size_t k = 0; k < counts_.size(); ++k) {
    counts_[k] += found[k];
  }
  greatest_ = std::max(greatest_, found[bins]);
  least_ = std::min(least_, ~found[bins + 1]);
}

double DeviceHistogram::least() const {
  return value_of(dtype_, least_);
}

double DeviceHistogram::greatest() const {
  return value_of(dtype_, greatest_);
}

}  // namespace variate::test
