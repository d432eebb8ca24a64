// A distribution of your own. This struct is the whole of it, for every dtype, tuning and device.

#include "example.hpp"

using namespace variate;

namespace {

struct Frechet {
  Param shape = 1;

  static Description describe() {
    return {.name = "frechet", .params = {{"shape", &Frechet::shape, range::positive}}};
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return pow(-log(open_unit(draws[0])), -1 / shape.as<Real>());
  }
};

void example(const Device& device) {
  const Buffer<float> whole = device.empty<float>(1 << 16);
  fill(whole, Frechet{.shape = 8}, Key{.seed = 42});
  const double mean = std::tgamma(1 - 1.0 / 8);
  const Moments exact{mean, std::sqrt(std::tgamma(1 - 2.0 / 8) - mean * mean)};
  expect(has_moments(whole.read(), exact), "the values have Frechet's moments");

  const Buffer<float> shard = Device::open("reference").empty<float>(999);
  const Tuning tuning{.line_size = 8, .values_per_thread = 16, .unroll = 2};
  fill(shard, Frechet{.shape = 8}, Key{.seed = 42}, {.first = 5001, .tuning = tuning});
  expect(shard.read() == whole.slice(5001, 999).read(),
         "a shard has the same bits, on another device and under another tuning");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
