#include "tools/bench/latency.hpp"

#include <chrono>

#include <dlfcn.h>

#include "variate/variate.hpp"

namespace variate::bench {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median, over batches that are too short to fill the device's queue.
double seconds_a_call(const std::function<void()>& call, const std::function<void()>& wait) {
  constexpr int calls = 200;
  std::vector<double> seconds(101);
  for (double& batch : seconds) {
    batch = seconds_of([&] {
      for (int k = 0; k < calls; ++k) {
        call();
      }
    });
    wait();
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2] / calls;
}

/// Calls a function of the CUDA driver, which Variate has loaded.
template <class... Arguments>
auto driver_function(const char* name) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return [=](Arguments... arguments) {
    if (function == nullptr || function(arguments...) != 0) {
      throw Error(std::string(name) + " failed");
    }
  };
}

}  // namespace

double time_small_call(const Device& device) {
  const Buffer<float> out = device.empty<float>(16);
  Generator generator(1);
  return seconds_a_call([&] { fill(out, Normal{.scale = 2}, generator.next()); },
                        [&] { device.synchronize(); });
}

double time_bare_launch(const Device& device) {
  if (device.info().name != "cuda:0") {
    return 0;
  }
  void* context = nullptr;
  void* module = nullptr;
  void* kernel = nullptr;
  void* stream = nullptr;
  driver_function<void**, int>("cuDevicePrimaryCtxRetain")(&context, 0);
  driver_function<void*>("cuCtxPushCurrent_v2")(context);
  driver_function<void**, const char*>("cuModuleLoadData")(
      &module, ".version 7.8\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }\n");
  driver_function<void**, void*, const char*>("cuModuleGetFunction")(&kernel, module, "empty");
  driver_function<void**, u32>("cuStreamCreate")(&stream, 1);
  const auto launch =
      driver_function<void*, u32, u32, u32, u32, u32, u32, u32, void*, void**, void**>(
          "cuLaunchKernel");
  const auto wait = driver_function<void*>("cuStreamSynchronize");
  const double seconds =
      seconds_a_call([&] { launch(kernel, 1, 1, 1, 128, 1, 1, 0, stream, nullptr, nullptr); },
                     [&] { wait(stream); });
  driver_function<void**>("cuCtxPopCurrent_v2")(&context);
  return seconds;
}

double time_until_ready(const Work& work) {
  return seconds_of([&] { const PreparedFill ready(work.out, work.distribution, work.options); });
}

double time_until_ready(const Work& work, int copies) {
  const DType dtype = work.out.dtype();
  const int line_size =
      fill_tuning(work.distribution, dtype, work.out.device().info().kind).line_size;
  const auto body = [&] {
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    const KeyArg key = KeyArg::declare("");
    for (int copy = 0; copy < copies; ++copy) {
      const Value<u64> line = global_index() * copies + copy;
      out.store(line * line_size, draw_line(dtype, work.distribution, key, line, line_size));
    }
  };
  return seconds_of([&] { work.out.device().prepare(Kernel("copies", body)); });
}

}  // namespace variate::bench
