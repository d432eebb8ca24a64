#pragma once

#include <memory>

#include "variate/distributions/fill/plan/arguments.hpp"
#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/runtime/core/error_flags.hpp"
#include "variate/runtime/core/tape.hpp"

namespace variate::sampling {

class RememberedTuning;

/// How a kernel is launched over one box of a layout.
struct Schedule {
  using Run = std::function<void(const Launch&)>;

  std::function<u64(const Launch&)> invocations;
  /// If set, it launches the step by calling `run`, any number of times and with any changes.
  void (*repeat)(const Launch& launch, const Run& run) = nullptr;
  /// Allocates in advance what `repeat` would otherwise allocate.
  void (*reserve)(const Device& device) = nullptr;
};

/// One kernel of a plan.
struct Step {
  /// Traces `body`, which declares each parameter through the list. The label may be empty.
  static Step trace(const KernelHeader& header, const std::string& label,
                    const std::function<Schedule(ArgumentList&)>& body);

  Kernel kernel;
  ArgumentList arguments;
  Schedule schedule;
};

/// A buffer in which one step leaves results for the next.
struct ScratchBuffer {
  DType dtype;
  std::function<u64(const Layout& box)> size;
  /// Whether it is of u64s that start as zeros, and that the steps leave so.
  bool is_zeros = false;
};

/// The scratch memory of a fill that is prepared.
struct OwnScratch {
  std::vector<AnyBuffer> buffers;
  /// The plan's algorithm, on those buffers.
  runtime::Tape algorithm = {};
};

/// The kernels of a fill. The layout is split into boxes, and the steps run in turn on each.
struct Plan {
  /// The first step is the one that samples.
  std::vector<Step> steps;
  Signature signature;
  Tuning tuning;
  std::vector<ParamUse> uses;
  /// How much of the engine's sequence an element takes, or an entry of a vector.
  int element_bits;
  std::vector<ScratchBuffer> scratch = {};
  /// The most elements in a box.
  std::function<u64(const Layout&)> largest_box = [](const Layout& /*layout*/) {
    return runtime::largest_box;
  };
  /// If set, it runs after the first step. It must use nothing but the scratch buffers, and what it
  /// does for one box must serve any smaller one.
  void (*algorithm)(const Layout& box, std::span<const AnyBuffer> scratch) = nullptr;
  /// Throws an InputError for parameters that do not suit the layout.
  void (*check)(const Distribution& distribution, const Layout& layout) = nullptr;
  std::shared_ptr<RememberedTuning> remembered = {};
  /// The error to raise for a bad tensor element, in a dtype whose markers look like values.
  std::optional<runtime::ErrorReport> bad_element = {};

  const Kernel& kernel() const { return steps.front().kernel; }

  /// Allocates scratch buffers that are large enough for any box of the layout.
  OwnScratch allocate_scratch(const Layout& layout, const Device& device) const;

  /// Compiles and uploads all that `run` needs.
  void prepare(const Layout& layout, const FillCall& call) const;

  /// Launches the steps. It may reorder the layout's axes. Without scratch memory of its own, it
  /// borrows the queue's.
  void run(Layout& layout, const FillCall& call, const OwnScratch* own = nullptr) const;
};

}  // namespace variate::sampling
