#pragma once

#include "variate/distributions/distribution.hpp"
#include "variate/distributions/fill/element_words.hpp"

namespace variate::sampling {

/// A parameter in a form that the sampler reads.
struct ParamUse {
  std::size_t param;
  ParamForm form;

  auto operator<=>(const ParamUse&) const = default;
};

/// Makes lines of values from a distribution's attempts. Fills and draws inside users' kernels both
/// go through it, which is why they agree.
class LineSampler {
 public:
  /// The value of each of `uses()`, for the element at that place in the line.
  using Inputs = std::function<std::vector<ParamInput>(Value<u32> place)>;

  /// Keeps the distribution's comptime parameters. All others arrive as Inputs.
  LineSampler(const Distribution& distribution, DType dtype, const Engine& engine);

  const std::vector<ParamUse>& uses() const { return uses_; }
  std::string name_of_use(const ParamUse& use) const;
  bool may_reject() const { return may_reject_; }
  int own_bits() const { return own_bits_; }
  /// How much of the engine's sequence an element takes.
  int element_bits() const { return own_bits_ * reader().steps_per_word(); }
  DType dtype() const { return dtype_; }
  const Engine& engine() const { return *engine_; }
  /// Only `bits` sees an engine's words as they are.
  StateReader reader() const {
    return {*engine_, distribution_.family().description.output != Output::word};
  }

  AnyValue sample(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  /// The value at a quasi-random coordinate, which is `fraction` / 2^64.
  AnyValue sample_at(Value<u64> fraction, const std::vector<ParamInput>& inputs) const;

 private:
  using UseReader = std::function<ParamInput(const ParamUse&)>;

  void find_uses();
  Attempt attempt(const AnyDraws& draws, const UseReader& read) const;
  Attempt attempt(const AnyDraws& draws, const std::vector<ParamInput>& inputs) const;

  Distribution distribution_;
  DType dtype_;
  const Engine* engine_;
  int own_bits_;
  std::vector<ParamUse> uses_;
  bool may_reject_ = false;
};

}  // namespace variate::sampling
