#pragma once

#include <functional>
#include <memory>

#include "variate/distributions/keys/key_arg.hpp"
#include "variate/distributions/keys/words.hpp"

namespace variate {

struct Attempt;
struct Engine;
class Param;

/// The random words of one attempt at one element. They are indexed, not consumed: the same number
/// always gives the same word.
///
/// The first few, as many as the description's `own_bits`, come from the engine. Further ones, and
/// all those of a retry, come from a Philox sequence of the element's own. Those are as good, but
/// cost more, since neighbouring elements share no block of it.
class AnyDraws {
 public:
  /// Internal: the element that is being sampled.
  struct Owner {
    KeyArg key;
    Value<u64> index;
    /// Counts from 0.
    Value<u32> attempt;
    /// How many whole 32-bit words the element owns.
    int own_words;
  };

  /// Internal: a built-in sampler holds one while it runs, so that its words are told from its
  /// caller's. A user's sampler whose parts would be correlated is then refused.
  class Loan {
   public:
    explicit Loan(const AnyDraws& draws);
    /// Throws an InputError for `method=table`, which is resolved before any sampler runs.
    Loan(const AnyDraws& draws, const Param& method);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    /// Records the condition under which the built-in accepts, and returns the attempt.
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
  /// Whether the engine is quasi-random. Then there is only word 0, in either width, and the value
  /// should be monotonic in it.
  bool is_quasi() const;

  /// A 32-bit word. If an element has only 8 or 16 bits, they are the top bits of word 0.
  Value<u32> word32(int number) const;
  /// A 64-bit word: `word32(2 * number)` is its low half, and the next is its high half.
  Value<u64> word64(int number) const;

  /// An `if_` for a case that fewer than one element in thousands meets. A line of values is first
  /// computed without the branch, and again with it only if an element needs it.
  void rarely(Value<bool> condition, const std::function<void()>& body) const;
  /// Internal: draws under which `rarely` only passes its condition to `note`.
  AnyDraws fast_path(std::function<void(Value<bool>)> note) const;

  /// The element's key and index, for a sampler whose elements depend on each other, as those of a
  /// permutation do. They are not available with a quasi-random engine.
  const KeyArg& key() const { return owner().key; }
  Value<u64> index() const { return owner().index; }

  /// Internal: throws an InputError if the sampler's result may accept what a built-in rejected.
  void check_result(const Attempt& result) const;
  /// Internal: ends that check, for a result that has passed it and is then traced again.
  void forget_acceptances() const;

 private:
  friend class RandomStream;
  /// Records which part of a sampler has read each word.
  struct Ledger;

  void check(int number) const;
  Value<u32> read(int number) const;
  /// Hands all the element's own words to a RandomStream. No word may be read before or after.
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

  /// The word with that number, as wide as `Real`.
  Value<WordOf<Real>> operator[](int number) const {
    if constexpr (sizeof(Real) == 4) {
      return word32(number);
    } else {
      return word64(number);
    }
  }
};

/// What a rejection sampler returns. It has no loop of its own: the library runs it again on fresh
/// words until `accepted` is true. So it must accept often for all valid parameters.
struct Attempt {
  Attempt(const AnyOperand& result, const Operand<bool>& is_accepted = true)
      : value(result.value), accepted(is_accepted) {}

  AnyValue value;
  Value<bool> accepted;
};

namespace sampling {

/// Internal: for a CountMethod or a RealMethod.
bool asks_for_table(const Param& method);

/// Throws the InputError for a sampler that a quasi-random engine cannot feed.
[[noreturn]] void refuse_quasi(const Engine& engine);

}  // namespace sampling
}  // namespace variate
