#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/interpret/bytecode.hpp"
#include "variate/runtime/compile/cpu/linked_image.hpp"

namespace variate::runtime {

/// A scalar function that is written in the IR and runs on the calling thread. It needs neither a
/// device nor a compiler. Inputs and results are bits.
class HostFunction {
 public:
  using Body = std::function<AnyValue(std::span<const AnyValue> inputs)>;
  /// Gives one input's elements from `first` on.
  using Read = std::function<void(std::size_t input, u64 first, std::span<u64> elements)>;
  /// Takes the results from `first` on, and returns whether to go on.
  using Take = std::function<bool(u64 first, std::span<const u64> results)>;

  /// `body` is kept, and may be traced again.
  HostFunction(std::string name, std::vector<DType> inputs, Body body);

  /// A kernel with a parameter for each input, which stores the result in one more.
  const ir::Program& program() const { return *program_; }

  /// The caller must hold a DefaultFloatMode, which would cost more here than the call does.
  u64 operator()(std::span<const u64> inputs) const;

  /// Runs on `count` sets of inputs, a chunk at a time. It interprets until that has cost about as
  /// much as a compile, and from then on runs machine code if the CPU's compiler is there.
  void map(u64 count, const Read& read, const Take& take) const;

 private:
  const LinkedImage* compiled_for(u64 count) const;
  void trace_chunk() const;

  std::string name_;
  std::vector<DType> inputs_;
  Body body_;
  std::shared_ptr<const ir::Program> program_;
  ir::Bytecode bytecode_;

  mutable std::atomic<u64> steps_mapped_ = 0;
  mutable std::once_flag compile_once_;
  mutable std::optional<LinkedImage> compiled_;
};

}  // namespace variate::runtime
