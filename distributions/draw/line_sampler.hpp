#pragma once

#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/draw/param_use.hpp"
#include "variate/distributions/engines/element_words.hpp"

namespace variate::sampling {

/// The parameters of one element.
struct ElementInputs {
  /// For each of the sampler's uses.
  std::vector<ParamInput> params;
  /// Where it is not 0, the element gets a marker.
  Value<u32> problems = 0;
};

struct Sampled {
  AnyValue line;
  /// Of all its elements.
  Value<u32> problems;
  /// Whether a hasty line left out a rare branch that it needed.
  Value<bool> needs_slow_path = false;
};

/// A quasi-random coordinate, as the halves of a fraction of 2^64.
struct Coordinate {
  Value<u32> low;
  Value<u32> high;
};

/// Makes lines of values from a distribution's attempts. Fills and draws inside users' kernels both
/// go through it, which is why they agree.
class LineSampler {
 public:
  /// For the element at that place in the line.
  using Inputs = std::function<ElementInputs(Value<u32> place)>;

  /// Keeps the distribution's comptime parameters. All others arrive as Inputs.
  LineSampler(const Distribution& distribution, DType dtype, const Engine& engine);

  const Distribution& distribution() const { return distribution_; }
  const Description& description() const { return distribution_.family().description; }
  /// Sorted.
  const std::vector<ParamUse>& uses() const { return uses_; }
  bool may_reject() const { return may_reject_; }
  /// Whether an attempt is so much code that a few more instructions a line do not show.
  bool is_heavy() const { return is_heavy_; }
  /// Whether retries cost so much that many lines had best share one loop of them.
  bool gains_by_late_retries() const { return may_reject_ && is_heavy_; }
  /// Whether lines are best made without the sampler's rare branches first.
  bool has_fast_path() const { return has_rare_branch_; }
  /// Whether there is a parameter that the host could not check.
  bool is_guarded() const { return is_guarded_; }
  /// Whether sampling calls `note_error`, which a function cannot.
  bool notes_errors() const { return notes_errors_; }
  int own_bits() const { return own_bits_; }
  /// How much of the engine's sequence an element takes.
  int element_bits() const { return own_bits_ * reader().steps_per_word(); }
  DType dtype() const { return dtype_; }
  const Engine& engine() const { return *engine_; }
  /// Only `bits` sees an engine's words as they are.
  StateReader reader() const { return {*engine_, description().output != Output::word}; }

  /// Checks those of the parameters that are Values.
  ElementInputs inputs_of(Params params) const;

  Sampled sample(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  /// Without the rare branches, for a caller that makes up for them itself.
  Sampled sample_fast_path(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  Sampled sample_at(const Coordinate& coordinate, const ElementInputs& inputs) const;

  // For a caller that gathers the rejections of many lines, and retries them itself.

  struct FirstAttempts {
    std::vector<AnyValue> values;
    std::vector<Value<u32>> problems;
    /// A bit for each element.
    Value<u32> rejected = 0;
    Value<bool> needs_slow_path = false;
  };

  FirstAttempts attempt_each(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  /// `count` is 1 for an element's first retry.
  Attempt retry(const KeyArg& key, Value<u64> index, Value<u32> count,
                const ElementInputs& inputs) const;

 private:
  struct Elements {
    const KeyArg& key;
    Value<u64> first_index;
    /// The own words of each.
    std::vector<std::vector<Value<u32>>> words;
    const Inputs& inputs;
  };

  void find_uses();
  AnyDraws::Owner owner_of(const KeyArg& key, Value<u64> index, Value<u32> attempt) const;
  Elements elements_of(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  FirstAttempts attempt_each(const Elements& elements, bool is_fast_path) const;
  Sampled make(const Elements& elements, bool is_fast_path) const;
  /// In the output's dtype.
  Attempt attempt(const AnyDraws& draws, const ElementInputs& inputs) const;
  Sampled marked(std::vector<AnyValue> values, const std::vector<Value<u32>>& problems) const;

  Distribution distribution_;
  DType dtype_;
  const Engine* engine_;
  int own_bits_;
  bool is_guarded_;
  std::vector<ParamUse> uses_;
  bool may_reject_ = false;
  bool has_rare_branch_ = false;
  bool is_heavy_ = false;
  bool notes_giving_up_ = false;
  bool notes_errors_ = false;
};

}  // namespace variate::sampling
