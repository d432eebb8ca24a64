#include "variate/runtime/cpu/cpu_executable.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory_resource>

#include "variate/runtime/cpu/queue.hpp"
#include "variate/runtime/cpu/thread_pool.hpp"
#include "variate/runtime/host_memory.hpp"

namespace variate::runtime {
namespace {

using codegen::llvm::KernelArgument;
using codegen::llvm::KernelFunction;
using Clock = std::chrono::steady_clock;

/// A few times what it takes to wake a thread.
constexpr std::chrono::nanoseconds worthwhile_work = std::chrono::microseconds(40);

/// A launch of more than this many times that is worth handing over to the queue's thread.
constexpr u64 grains_in_small_launch = 8;

/// Output of this size would only push everything else out of the caches, and then leave too.
constexpr u64 large_output_bytes = 16 << 20;

/// A launch with more arguments than this allocates.
constexpr std::size_t arguments_on_stack = 256;

class Launch final : public RangeTask {
 public:
  Launch(KernelFunction* function, const KernelArgument* arguments, bool streaming,
         std::atomic<u64>& grain)
      : function_(function), arguments_(arguments), streaming_(streaming), grain_(grain) {}

  void run(u64 begin, u64 end) noexcept override {
    const Clock::time_point start = Clock::now();
    function_(arguments_, static_cast<u32>(begin), static_cast<u32>(end), streaming_);
    if (begin == 0) {
      const Clock::duration taken = std::max(Clock::now() - start, Clock::duration(1));
      grain_.store(end * worthwhile_work / taken, std::memory_order_relaxed);
    }
  }

 private:
  KernelFunction* function_;
  const KernelArgument* arguments_;
  bool streaming_;
  std::atomic<u64>& grain_;
};

}  // namespace

CpuExecutable::CpuExecutable(std::vector<ir::Parameter> parameters, LoadedObject object,
                             int threads)
    : parameters_(std::move(parameters)),
      object_(std::move(object)),
      function_(object_.function<KernelFunction>(codegen::llvm::kernel_symbol)),
      threads_(threads) {}

CpuExecutable::~CpuExecutable() {
  cpu_queue::drain();
}

void CpuExecutable::launch(u64 workgroups, std::span<const Argument> arguments) const {
  alignas(KernelArgument) std::array<std::byte, arguments_on_stack * sizeof(KernelArgument)> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<KernelArgument> packed(arguments.size(), &memory);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const Argument& argument = arguments[k];
    packed[k] = {parameters_[k].is_buffer() ? argument.size : argument.bits,
                 host_address(argument)};
  }
  const bool streaming = has_large_output(arguments);
  if (workgroups <= grains_in_small_launch * grain_.load(std::memory_order_relaxed)) {
    if (const cpu_queue::Turn turn(cpu_queue::Turn::Wait::no); turn.is_taken()) {
      run(workgroups, packed.data(), streaming);
      return;
    }
  }
  reserve_threads(static_cast<int>(std::min<u64>(threads_, workgroups)));
  cpu_queue::post([this, workgroups, streaming, kept = std::vector(packed.begin(), packed.end())] {
    run(workgroups, kept.data(), streaming);
  });
}

void CpuExecutable::run(u64 workgroups, const KernelArgument* arguments, bool streaming) const {
  Launch task(function_, arguments, streaming, grain_);
  parallel_for(workgroups, grain_.load(std::memory_order_relaxed), threads_, task);
}

bool CpuExecutable::has_large_output(std::span<const Argument> arguments) const {
  u64 bytes = 0;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (parameters_[k].access == Access::write) {
      bytes += arguments[k].size * size_of(arguments[k].dtype);
    }
  }
  return bytes >= large_output_bytes;
}

}  // namespace variate::runtime
