#pragma once

#include <atomic>

#include "variate/codegen/llvm/emit.hpp"
#include "variate/runtime/compile/cpu/linked_image.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/core/guest.hpp"

namespace variate::runtime {

/// A kernel's machine code. A launch divides its workgroups among threads.
class CpuExecutable final : public Executable {
 public:
  CpuExecutable(const Backend& owner, std::vector<ir::Parameter> parameters, LinkedImage image,
                int threads);
  CpuExecutable(const CpuExecutable&) = delete;
  CpuExecutable& operator=(const CpuExecutable&) = delete;
  ~CpuExecutable() override;

  void launch(u64 workgroups, std::span<const Argument> arguments) const override;

 private:
  /// For an `Interruptible` caller it runs in parts, each about as long as the interval.
  void run(u64 workgroups, const codegen::llvm::KernelArgument* arguments, bool streaming,
           const Host& host = {}) const;
  bool has_large_output(std::span<const Argument> arguments) const;

  const Backend& owner_;
  std::vector<ir::Parameter> parameters_;
  LinkedImage image_;
  codegen::llvm::KernelFunction* function_;
  int threads_;
  /// The fewest workgroups that are worth waking a thread for. Loops hide a kernel's cost from any
  /// estimate, so each launch measures it for the next.
  mutable std::atomic<u64> grain_ = 1;
};

}  // namespace variate::runtime
