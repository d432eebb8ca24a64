#pragma once

#include <variant>

#include "variate/distributions/draw/line_sampler.hpp"
#include "variate/distributions/fill/walks/places.hpp"

namespace variate::sampling {

/// The parameters that every fill's kernel has: the output, the keys, the distribution's
/// parameters, the status and the layout. The constructor declares them. A walk adds the order in
/// which the elements are visited, and may declare more.
///
/// An index counts through the whole array, and a position from the output's first element.
class Skeleton {
 public:
  /// A value or a line for each use of a parameter.
  using Loaded = std::vector<ParamInput>;

  /// For a sampler of scalars.
  Skeleton(ArgumentList& arguments, const Signature& signature, const Tuning& tuning,
           const LineSampler& sampler);
  /// For a sampler of vectors, which has no `sampler()`.
  Skeleton(ArgumentList& arguments, const Signature& signature, const Tuning& tuning,
           const Distribution& distribution, std::vector<ParamUse> uses, DType stored,
           Access access = Access::write);

  ArgumentList& arguments() const { return arguments_; }
  const Signature& signature() const { return signature_; }
  const Tuning& tuning() const { return tuning_; }
  const LineSampler& sampler() const { return *sampler_; }

  /// A flat fill has no places: it has one key and one set of parameters, from `first()` on.
  Place locate(Value<u32> item) const { return places_->locate(item); }
  Value<u64> first() const { return first_; }
  KeyArg key(const Place& place = {}) const;
  LineSampler::Inputs fixed_inputs() const;

  /// Loads the parameters that are constant along the row.
  Loaded load_fixed(const Place& place) const;
  /// Loads `count` elements of each other parameter, from a position in the row on.
  Loaded load_varying(Loaded fixed, const Place& place, Value<u64> position, int count) const;
  /// Has `load` fetch a value or a line of each parameter that lies in memory, given its cursor.
  Loaded load_with(const std::function<AnyValue(const AnyArray&, std::size_t cursor)>& load) const;
  /// Picks out the inputs of one element of a line, and guards those that came from tensors.
  ElementInputs inputs_of(const Loaded& loaded, Value<u32> element) const;
  /// Loads one use, at an offset from its place. A tensor's elements keep their own dtype.
  ParamInput load(const ParamUse& use, const Place& place, Value<u64> offset, int count = 1) const;

  const AnyArray& out() const { return out_; }
  Value<u64> size() const { return out_.size(); }
  /// Stores a line that lies wholly inside the output.
  void store(Value<u64> position, AnyValue line) const { out_.store(position, line); }
  /// Stores the elements that lie inside the output. The position may be negative, by wrapping.
  void store_clipped(Value<u64> position, AnyValue line) const;
  /// Sets those bits of the status.
  void report(Value<u32> problems) const;

 private:
  void declare_source(std::size_t use);
  /// Whether a use reads the same tensor as the one before it.
  bool shares_buffer(std::size_t use) const;

  ArgumentList& arguments_;
  const Signature& signature_;
  Tuning tuning_;
  const Distribution& distribution_;
  const LineSampler* sampler_ = nullptr;
  /// Sorted.
  std::vector<ParamUse> uses_;
  AnyArray out_;
  std::variant<KeyArg, In<u64>> keys_;
  Value<u64> first_;
  /// Where each use is loaded from.
  std::vector<std::variant<ParamInput, AnyArray>> sources_;
  std::optional<InOut<u32>> status_;
  std::optional<Places> places_;
};

}  // namespace variate::sampling
