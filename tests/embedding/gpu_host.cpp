#include "tests/embedding/gpu_host.hpp"

#include <bit>
#include <cstdlib>
#include <thread>

#include <doctest/doctest.h>

#include "variate/runtime/backends/backends.hpp"
#include "variate/runtime/backends/cuda/driver.hpp"
#include "variate/runtime/backends/hip/driver.hpp"

namespace variate::test {

using runtime::SharedLibrary;
using runtime::stream_gpu::Address;
using runtime::stream_gpu::StreamHandle;

std::unique_ptr<GpuHost> GpuHost::open() {
  if (const char* stand_in = std::getenv("VARIATE_HIP")) {
    return std::make_unique<GpuHost>(Platform::hip, runtime::hip::driver(),
                                     SharedLibrary("HIP", {stand_in}, "build the stand-in"));
  }
  if (const DeviceInfo gpu = runtime::list_devices("cuda").front(); !gpu.problem.empty()) {
    MESSAGE("skipped: ", gpu.problem);
    return nullptr;
  }
  return std::make_unique<GpuHost>(Platform::cuda, runtime::cuda::driver(),
                                   SharedLibrary("CUDA", {"libcuda.so.1"}, "install the driver"));
}

GpuHost::GpuHost(Platform platform, const runtime::stream_gpu::Api& api, SharedLibrary library)
    : platform_(platform), api_(api), library_(std::move(library)) {
  if (platform == Platform::cuda) {
    void* primary = nullptr;
    call("DevicePrimaryCtxRetain", &primary, 0);
    call("CtxSetCurrent", primary);
  }
  use_new_stream();
}

void GpuHost::use_new_stream() {
  StreamHandle stream = nullptr;
  api_.check(api_.stream_create(&stream, runtime::stream_gpu::non_blocking_stream), "make one");
  stream_ = stream;
}

Described GpuHost::allocate(i64 count, DType dtype) const {
  Address address = 0;
  api_.check(api_.memory_allocate(&address, count * size_of(dtype)), "allocate");
  return {.data = std::bit_cast<void*>(address),
          .shape = {count},
          .dtype = dtype,
          .place = {platform_ == Platform::cuda ? kDLCUDA : kDLROCM, 0}};
}

void GpuHost::copy_back(void* to, void* from, std::size_t bytes) const {
  auto* stream = static_cast<StreamHandle>(stream_);
  api_.check(api_.copy_to_host(to, std::bit_cast<Address>(from), bytes, stream), "copy");
  api_.check(api_.stream_synchronize(stream), "wait");
}

void GpuHost::close_gate() {
  // It gives way in the end, so that a call that waits for the stream fails and does not hang.
  void (*wait)(void*) = [](void* flag) {
    auto& is_closed = *static_cast<std::atomic<bool>*>(flag);
    for (int turn = 0; is_closed && turn < 10'000; ++turn) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    is_closed = false;
  };
  is_closed_ = true;
  call("LaunchHostFunc", stream_, wait, static_cast<void*>(&is_closed_));
}

bool GpuHost::open_gate() {
  return is_closed_.exchange(false);
}

void GpuHost::begin_capture() const {
  constexpr int strictest_mode = 0;
  call(platform_ == Platform::cuda ? "StreamBeginCapture_v2" : "StreamBeginCapture", stream_,
       strictest_mode);
}

void* GpuHost::end_capture() const {
  void* graph = nullptr;
  void* runnable = nullptr;
  call("StreamEndCapture", stream_, &graph);
  call("GraphInstantiateWithFlags", &runnable, graph, 0ULL);
  return runnable;
}

void GpuHost::replay(void* graph) const {
  call("GraphLaunch", graph, stream_);
}

}  // namespace variate::test
