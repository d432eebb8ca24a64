#pragma once

#include "variate/distributions/draw/line_sampler.hpp"
#include "variate/distributions/fill/tuning/tuning.hpp"

namespace variate::sampling {

/// What every flat fill kernel is made of: its parameters (out, seed, stream, first, and one for
/// each of the sampler's uses), its sampler and its stores. A walk adds the order in which a kind
/// of engine is best gone through, and may declare more parameters.
///
/// An index counts through the whole array, and a position from the output's first element.
class Skeleton {
 public:
  Skeleton(const LineSampler& sampler, const Tuning& tuning);

  const LineSampler& sampler() const { return sampler_; }
  const Tuning& tuning() const { return tuning_; }
  const KeyArg& key() const { return key_; }
  Value<u64> first() const { return first_; }
  Value<u64> size() const { return out_.size(); }

  AnyValue sample(const LinePlace& line) const;
  Sampled sample_hastily(const LinePlace& line) const;
  LineSampler::FirstAttempts attempt_each(const LinePlace& line) const;
  Attempt retry(Value<u64> index, Value<u32> count) const;
  /// For a quasi-random engine.
  AnyValue sample_at(const Coordinate& coordinate) const;

  /// All of the line must lie inside the output.
  void store(Value<u64> position, AnyValue line) const { out_.store(position, line); }
  /// Stores what lies inside. A position before the output's start has wrapped round.
  void store_clipped(Value<u64> position, AnyValue line) const;

 private:
  const LineSampler& sampler_;
  Tuning tuning_;
  // In the order of the kernel's parameters.
  AnyArray out_;
  KeyArg key_;
  Value<u64> first_;
  ElementInputs inputs_;
};

}  // namespace variate::sampling
