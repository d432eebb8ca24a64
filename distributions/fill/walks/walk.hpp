#pragma once

#include "variate/distributions/fill/plan/fill_call.hpp"
#include "variate/distributions/fill/plan/plan.hpp"
#include "variate/distributions/fill/walks/skeleton.hpp"

namespace variate::sampling {

/// One launch of a flat fill's kernel. The skeleton's arguments are there already.
class FillLaunch {
 public:
  FillLaunch(const Plan& plan, const FillCall& call, const runtime::Argument& out, u64 first);

  const Plan& plan() const { return plan_; }
  const FillCall& call() const { return call_; }
  u64 first() const { return first_; }
  /// Never 0.
  u64 size() const { return arguments_[0].size; }

  /// A buffer must live until `run` has returned.
  void add(const runtime::Argument& argument) { arguments_.push_back(argument); }
  void run(u64 invocations) const;

 private:
  const Plan& plan_;
  const FillCall& call_;
  u64 first_;
  Arguments& arguments_ = fresh_arguments();
};

/// How a flat fill goes through one kind of engine. It changes no value.
struct Walk {
  /// Fills in the tuning's zeros, and bends it to what the walk can do.
  Tuning (*complete)(Tuning asked, const LineSampler& sampler, DeviceKind device);
  void (*trace)(const Skeleton& skeleton);
  void (*launch)(FillLaunch& launch);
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
