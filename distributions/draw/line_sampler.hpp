#pragma once

#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/draw/param_use.hpp"
#include "variate/distributions/engines/element_words.hpp"
#include "variate/distributions/engines/points.hpp"

namespace variate::sampling {

/// The parameters of one element.
struct ElementInputs {
  /// One for each of the sampler's `uses()`.
  std::vector<ParamInput> params;
  /// The bits of param_guard.hpp. Unless they are 0, the element gets a marker.
  Value<u32> problems = 0;
};

struct Sampled {
  AnyValue line;
  /// The problems of all its elements together.
  Value<u32> problems;
  /// Whether the fast path skipped a rare branch that an element needed.
  Value<bool> needs_slow_path = false;
  /// A bit for each such element.
  Value<u32> slow_elements = 0;
};

/// Makes lines of values from a distribution's attempts. Fills and draws inside users' kernels both
/// go through it, which is why they agree.
class LineSampler {
 public:
  /// Gives the parameters of the element at that place in the line.
  using Inputs = std::function<ElementInputs(Value<u32> place)>;

  /// Keeps the distribution's comptime parameters. All others arrive as Inputs.
  LineSampler(const Distribution& distribution, DType dtype, const Engine& engine);

  const Distribution& distribution() const { return distribution_; }
  const Description& description() const { return distribution_.family().description; }
  /// The ways in which the sampler reads its parameters, sorted.
  const std::vector<ParamUse>& uses() const { return uses_; }
  bool may_reject() const { return may_reject_; }
  /// Whether an attempt is so long that a few more instructions for each line do not matter.
  bool is_heavy() const { return is_heavy_; }
  /// Whether retries cost so much that many lines should share one retry loop.
  bool gains_by_late_retries() const { return may_reject_ && is_heavy_; }
  /// Whether the sampler has `rarely` branches, so that a line is first computed without them.
  bool has_fast_path() const { return has_rare_branch_; }
  /// Whether there is a parameter that the host could not check.
  bool is_guarded() const { return is_guarded_; }
  /// Whether sampling calls `note_error`, which a function cannot.
  bool notes_errors() const { return notes_errors_; }
  int own_bits() const { return own_bits_; }
  /// The bits of the engine's sequence that an element takes, counting those spent on fair words.
  int element_bits() const { return own_bits_ * reader().steps_per_word(); }
  DType dtype() const { return dtype_; }
  const Engine& engine() const { return *engine_; }
  /// Only `bits` reads an engine's raw words. All others read uniform ones.
  StateReader reader() const { return {*engine_, description().output != Output::word}; }

  /// Converts the parameters for the sampler, and guards those that the host could not check.
  ElementInputs inputs_of(Params params) const;

  Sampled sample(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  /// Skips the rare branches. The caller must redo a line that has `needs_slow_path`.
  Sampled sample_fast_path(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  Sampled sample_slow_path(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  Sampled sample_at(const Coordinate& coordinate, const ElementInputs& inputs) const;

  // For a caller that gathers the rejections of many lines, and retries them itself.

  struct FirstAttempts {
    std::vector<AnyValue> values;
    std::vector<Value<u32>> problems;
    /// A bit for each element.
    Value<u32> rejected = 0;
    Value<bool> needs_slow_path = false;
    Value<u32> slow_elements = 0;
  };

  FirstAttempts attempt_each(const KeyArg& key, const LinePlace& line, const Inputs& inputs) const;
  /// `count` is 1 for an element's first retry.
  Attempt retry(const KeyArg& key, Value<u64> index, Value<u32> count,
                const ElementInputs& inputs) const;
  /// Makes a line of accepted values, with a marker for each that has problems or is not finite.
  Sampled marked(std::vector<AnyValue> values, const std::vector<Value<u32>>& problems) const;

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
  /// Traces the sampler once, and converts its value to the output's dtype.
  Attempt attempt(const AnyDraws& draws, const ElementInputs& inputs) const;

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
