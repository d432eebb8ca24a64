#include "tools/bench/own_work.hpp"

#include <fmt/core.h>

#include "docs/examples/dropout.hpp"
#include "tools/python/binding/dropout.hpp"
#include "variate/variate.hpp"

namespace variate::bench {
namespace {

constexpr Key key{.seed = 42};

std::string name_of(const Tuning& tuning) {
  return fmt::format("L{} V{} U{} W{}", tuning.line_size, tuning.values_per_thread, tuning.unroll,
                     tuning.workgroup_size);
}

}  // namespace

OwnWork own_fill(const Work& work) {
  const Tuning usual =
      fill_tuning(work.distribution, work.out.dtype(), work.out.device().info().kind, work.options);
  const auto launch = [=] { fill(work.out, work.distribution, key, work.options); };
  return {contender_on(work.out, "Variate", name_of(usual), launch),
          [=](double seconds) { return tune(work.out, work.distribution, work.options, seconds); }};
}

Contenders own_variants(Work work, std::string_view method) {
  Contenders all;
  for (const char* engine : {"ars5", "philox4x32_10"}) {
    work.options.engine = engine;
    all.push_back(own_fill(work).contender);
    all.back().name = fmt::format("{} {}", engine, method);
  }
  return all;
}

OwnWork own_dropout(const Device& device, u64 size) {
  const Buffer<bf16> x = device.empty<bf16>(size);
  const Buffer<bf16> y = device.empty<bf16>(size);
  x.fill(to_bf16(1));
  const auto launch = [=](const Kernel& kernel, const Tuning& tuning) {
    device.launch(kernel, (size - 1) / tuning.values_per_thread + 1, x, y, 0.9F, key);
  };
  const auto shipped = [=] { return python::dropout(x, y, 0.9, key); };
  return {contender_on(y, "Variate", name_of(shipped()), shipped), [=](double seconds) {
            return Tunable(dropout_tuning, dropout_kernel<bf16>).tune(device, launch, seconds);
          }};
}

Work categorical_work(const Device& device, u64 count) {
  constexpr u64 rows = 256;
  const AnyTensor logits(device.empty<float>(count), {rows, count / rows});
  fill(logits, Normal{}, Key{.seed = 1});
  return {Categorical{logits}, device.empty<i32>(rows)};
}

}  // namespace variate::bench
