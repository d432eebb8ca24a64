#pragma once

#include "variate/distributions/fill.hpp"
#include "variate/distributions/fill/skeleton.hpp"

namespace variate::sampling {

/// One launch of a fill kernel. The skeleton's arguments are there already.
class FillLaunch {
 public:
  FillLaunch(const Kernel& kernel, const Device& device, const runtime::Argument& out, Key key,
             const FillOptions& options);

  const Device& device() const { return device_; }
  Key key() const { return key_; }
  const FillOptions& options() const { return options_; }
  /// Never 0.
  u64 size() const { return arguments_[0].size; }

  /// A buffer must live until `run` has returned.
  void add(const runtime::Argument& argument) { arguments_.at(count_++) = argument; }
  void run(u64 invocations) const;

 private:
  const Kernel& kernel_;
  const Device& device_;
  Key key_;
  const FillOptions& options_;
  /// Room for the skeleton's own and a walk's, and for each parameter in many forms.
  std::array<runtime::Argument, 8 + 6 * max_params> arguments_;
  std::size_t count_ = 0;
};

/// How a fill goes through one kind of engine. It changes no value.
struct Walk {
  /// Fills in the tuning's zeros, and bends it to what the walk can do.
  Tuning (*complete)(Tuning asked, const LineSampler& sampler, DeviceKind device);
  void (*trace)(const Skeleton& skeleton);
  void (*launch)(FillLaunch& launch, const Tuning& tuning, int own_bits);
  /// How many invocations to launch, for the head of generated source.
  std::string (*launch_rule)(const Tuning& tuning);
};

/// A workgroup makes one tile of the whole array. Tiles start at multiples of their size wherever
/// `first` is, so lines line up with the engine's blocks. Only the first and the last tile can be
/// ragged, and all others run without a single guard.
extern const Walk tile_walk;

/// An invocation jumps once, and then makes one long run of neighbouring values.
extern const Walk run_walk;

/// A workgroup is one of mtgp32's generators, which can only go forward.
extern const Walk mtgp32_walk;

/// An invocation stays in one dimension and strides by a power of two points, which takes two xors.
extern const Walk sobol_walk;

const Walk& walk_for(const Engine& engine);

}  // namespace variate::sampling
