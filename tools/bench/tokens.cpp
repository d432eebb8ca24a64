// Times the sampling of tokens: bench_tokens DEVICE [DEVIATION].

#include <chrono>

#include <fmt/core.h>

#include "variate/variate.hpp"

namespace variate::bench {
namespace {

/// The median time of a prepared launch, in microseconds.
double time_fill(const AnyTensor& out, const Categorical& categorical,
                 const FillOptions& options = {}) {
  const Device device = out.buffer().device();
  const PreparedFill prepared(out, categorical, options);
  const int calls = device.info().kind == DeviceKind::gpu ? 40 : 4;
  std::array<double, 7> times{};
  u64 seed = 0;
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      prepared.launch(out, Key{seed++});
    }
    device.synchronize();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
               .count() /
           calls;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void time_batch(const Device& device, DType dtype, const Shape& shape, double deviation) {
  const AnyTensor logits(device.empty(dtype, element_count(shape)), shape);
  fill(logits, Normal{0, deviation}, Key{1});
  const AnyTensor out(device.empty<i32>(shape[0]));
  const Categorical all{.logits = logits, .top_k = 50, .top_p = 0.9, .min_p = 0.05};
  fmt::print("| {} x {}, {} |", shape[0], shape[1], name_of(dtype));
  for (const Categorical& each : {Categorical{.logits = logits},
                                  {.logits = logits, .top_k = 50},
                                  {.logits = logits, .top_p = 0.9},
                                  {.logits = logits, .min_p = 0.05},
                                  {.logits = logits, .top_k = 50, .top_p = 0.9},
                                  all}) {
    fmt::print(" {:.0f} |", time_fill(out, each));
  }
  fmt::print(" {:.0f} |\n", time_fill(out, all, {.log_prob = device.empty<float>(shape[0])}));
}

}  // namespace
}  // namespace variate::bench

int main(int argc, char** argv) {
  using namespace variate;
  try {
    const Device device = Device::open(argc > 1 ? argv[1] : "cpu");
    const double deviation = argc > 2 ? std::stod(argv[2]) : 3;
    fmt::print(
        "| logits | no filter | top-k | top-p | min-p | top-k and top-p | all three | with "
        "log_prob |\n");
    for (const DType dtype : {DType::f32, DType::bf16}) {
      for (const Shape& shape :
           {Shape{1, 128'256}, {8, 128'256}, {64, 128'256}, {256, 128'256}, {256, 262'144}}) {
        if (shape[0] <= 8 || device.info().kind == DeviceKind::gpu) {
          bench::time_batch(device, dtype, shape, deviation);
        }
      }
    }
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
