// A distribution of your own. This struct is the whole of it, for every dtype, tuning and device.

#include <numbers>

#include "example.hpp"

using namespace variate;

namespace {

struct Rayleigh {
  Param scale = 1;

  static Description describe() {
    return {.name = "rayleigh", .params = {{"scale", &Rayleigh::scale, range::positive}}};
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return scale.as<Real>() * sqrt(-2 * log(open_unit(draws[0])));
  }
};

void example(const Device& device) {
  const Buffer<float> whole = device.empty<float>(1 << 16);
  fill(whole, Rayleigh{.scale = 2}, Key{.seed = 42});
  const Moments exact{2 * std::sqrt(std::numbers::pi / 2), 2 * std::sqrt(2 - std::numbers::pi / 2)};
  expect(has_moments(whole.read(), exact), "the values have Rayleigh's moments");

  const Buffer<float> shard = Device::open("reference").empty<float>(999);
  const Tuning tuning{.line_size = 8, .values_per_thread = 16, .unroll = 2};
  fill(shard, Rayleigh{.scale = 2}, Key{.seed = 42}, {.first = 5001, .tuning = tuning});
  expect(shard.read() == whole.slice(5001, 999).read(),
         "a shard has the same bits, on another device and under another tuning");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
