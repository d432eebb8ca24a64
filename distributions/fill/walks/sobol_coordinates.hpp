#pragma once

#include "variate/distributions/draw/line_sampler.hpp"
#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/fill/plan/arguments.hpp"
#include "variate/distributions/fill/plan/extent.hpp"
#include "variate/distributions/keys/key_mixing.hpp"

namespace variate::sampling {

template <class Word>
SobolArg<Word> declare_directions(ArgumentList& arguments) {
  // SobolDirections keeps the buffer alive.
  return arguments.declare<SobolArg<Word>>("directions", [](const Launch& at) {
    return directions_for(at.call.options, at.box.dimensions).on(at.call.device).argument();
  });
}

/// Turns the Sobol words of one dimension into a sampler's coordinates, scrambled if need be.
template <class Word>
class SobolCoordinates {
 public:
  SobolCoordinates(const LineSampler& sampler, const KeyArg& key, Value<u32> dimension)
      : sampler_(sampler),
        scramble_(key, dimension),
        salt_(mixing::derive(key, cast<u64>(dimension), mixing::for_side_sequence).seed) {}

  Coordinate of(Value<Word> word) const {
    const bool is_scrambled = sampler_.engine().is_scrambled;
    const Value<Word> x = is_scrambled ? scramble_(word) : word;
    if constexpr (std::same_as<Word, u64>) {
      return {low_half(x), high_half(x)};
    } else {
      // Owen's scrambling also randomises the digits beyond the 32 of the point.
      const bool goes_on = is_scrambled && sampler_.reader().wants_fair();
      return {goes_on ? high_half(mixing::mix(salt_ + cast<u64>(word))) : 0, x};
    }
  }

 private:
  const LineSampler& sampler_;
  OwenScramble<Word> scramble_;
  Value<u64> salt_;
};

}  // namespace variate::sampling
