#pragma once

#include <functional>
#include <memory>

#include "variate/distributions/keys/key_arg.hpp"
#include "variate/distributions/keys/words.hpp"

namespace variate {

struct Attempt;
struct Engine;

/// The random words of one attempt at one element. They are addressed, not consumed: the same
/// number always gives the same word.
///
/// The first few are the element's own part of the engine's sequence; its description says how
/// many. All further ones, and all of a retry, come from the element's side sequence. Those are as
/// good, but are made four at a time for one element, so they cost more.
class AnyDraws {
 public:
  /// The element that is being sampled.
  struct Owner {
    KeyArg key;
    Value<u64> index;
    /// From 0.
    Value<u32> attempt;
    /// How many whole 32-bit words the element owns.
    int own_words;
  };

  /// Internal: a built-in sampler holds one while it runs. By that, a sampler of your own that
  /// calls it is refused if it would make their parts depend on each other.
  class Loan {
   public:
    explicit Loan(const AnyDraws& draws);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    /// What a sampler that rejects returns.
    Attempt settle(const Attempt& attempt) const;

   private:
    const AnyDraws& draws_;
    int outer_reader_;
  };

  /// Internal: only a fill or a draw makes them.
  AnyDraws(DType dtype, const Engine& engine, bool is_retry, std::function<Value<u32>(int)> words,
           std::optional<Owner> owner = std::nullopt);

  /// The dtype that the value will be converted to.
  DType dtype() const { return dtype_; }
  const Engine& engine() const { return *engine_; }
  /// Whether an earlier attempt at this element was rejected.
  bool is_retry() const { return is_retry_; }
  /// Then there is only word 0, in either width, and the value should rise or fall with it.
  bool is_quasi() const;

  /// Where an element owns only 8 or 16 bits, word 0 has them at its top, over zeros.
  Value<u32> word32(int number) const;
  /// Made of the 32-bit words 2 * number and, above it, 2 * number + 1.
  Value<u64> word64(int number) const;

  /// An `if_` for what fewer than one element in thousands needs. A line is made without it first,
  /// with no branch, and made again if one of its elements did need it.
  void rarely(Value<bool> condition, const std::function<void()>& body) const;
  /// Internal: draws under which `rarely` only passes its condition to `note`.
  AnyDraws fast_path(std::function<void(Value<bool>)> note) const;

  /// For a sampler whose elements depend on each other, as those of a permutation do. No
  /// quasi-random engine can feed one.
  const KeyArg& key() const { return owner().key; }
  Value<u64> index() const { return owner().index; }

  /// Internal: throws an InputError if the sampler's result may accept what a built-in rejected.
  void check_result(const Attempt& result) const;

 private:
  friend class RandomStream;
  /// Who has read which word.
  struct Ledger;

  void check(int number) const;
  Value<u32> read(int number) const;
  /// The element's own words. No others can be read before or after.
  std::vector<Value<u32>> take_all() const;
  const Owner& owner() const;

  DType dtype_;
  const Engine* engine_;
  bool is_retry_;
  std::function<Value<u32>(int)> words_;
  std::optional<Owner> owner_;
  std::function<void(Value<bool>)> note_;
  std::shared_ptr<Ledger> ledger_;
};

/// Draws for a sampler that computes in `Real`: double for a 64-bit dtype, float for all others.
template <std::floating_point Real>
class Draws : public AnyDraws {
 public:
  explicit Draws(AnyDraws draws) : AnyDraws(std::move(draws)) {}

  /// A word as wide as `Real`.
  Value<WordOf<Real>> operator[](int number) const {
    if constexpr (sizeof(Real) == 4) {
      return word32(number);
    } else {
      return word64(number);
    }
  }
};

/// What a rejection sampler returns. The sampler itself has no loop: where `accepted` is false, it
/// is run again on fresh words until it is true. So it must accept often for all valid parameters.
struct Attempt {
  Attempt(const AnyOperand& result, const Operand<bool>& is_accepted = true)
      : value(result.value), accepted(is_accepted) {}

  AnyValue value;
  Value<bool> accepted;
};

namespace sampling {

/// Throws the InputError for a sampler that a quasi-random engine cannot feed.
[[noreturn]] void refuse_quasi(const Engine& engine);

}  // namespace sampling
}  // namespace variate
