#include "variate/distributions/draws.hpp"

#include <fmt/core.h>

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/front/control.hpp"

namespace variate {

bool AnyDraws::is_quasi() const {
  return engine_->kind == Engine::Kind::quasi;
}

Value<u32> AnyDraws::word32(int number) const {
  check(number);
  // A quasi-random coordinate is a 64-bit fraction, of which the upper half is the one that counts.
  return words_(is_quasi() ? 1 : number);
}

Value<u64> AnyDraws::word64(int number) const {
  check(number);
  return join_halves(words_(2 * number), words_(2 * number + 1));
}

void AnyDraws::rarely(Value<bool> condition, const std::function<void()>& body) const {
  if (note_) {
    note_(condition);
  } else {
    if_(condition, body);
  }
}

AnyDraws AnyDraws::hasty(std::function<void(Value<bool>)> note) const {
  AnyDraws draws = *this;
  draws.note_ = std::move(note);
  return draws;
}

void AnyDraws::check(int number) const {
  if (number < 0) {
    throw InputError(fmt::format("a sampler asks for the draw {}; count draws from 0", number));
  }
  if (number > 0 && is_quasi()) {
    sampling::refuse_quasi(*engine_);
  }
}

const AnyDraws::Owner& AnyDraws::owner() const {
  if (!owner_) {
    sampling::refuse_quasi(*engine_);
  }
  return *owner_;
}

void sampling::refuse_quasi(const Engine& engine) {
  throw InputError(
      fmt::format("{} gives each value one coordinate, so it feeds inverse CDFs alone: a sampler "
                  "that rejects or takes more words would undo its evenness; use another engine",
                  engine.name));
}

}  // namespace variate
