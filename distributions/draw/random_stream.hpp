#pragma once

#include <memory>
#include <vector>

#include "variate/distributions/model/distribution.hpp"
#include "variate/ir/front/any_array.hpp"

namespace variate {

namespace sampling {

/// As a default argument, it lives to the end of the caller's expression.
struct Expression {
  std::shared_ptr<const bool> lifetime = std::make_shared<const bool>();
};

}  // namespace sampling

/// One draw after another, in a kernel or in a sampler:
///
///     RandomStream rng(key, path);
///     const Value<float> z = rng.next<float>(Normal{});
///     const Value<i32> jumps = rng.next<i32>(Poisson{.lam = 0.1});
///
/// Each draw is independent of all others, whatever their distributions, and so are streams of
/// different numbers, and the key's fills. A value depends only on the key, the number and the
/// draws that the stream made before it at run time.
class RandomStream {
  using Expression = sampling::Expression;

 public:
  /// The key's stream with that number, which is usually the invocation's index.
  RandomStream(const KeyArg& key, const Index& number, SourceLine where = SourceLine::here());
  /// For one attempt of a sampler, which then takes all its randomness from the stream. It starts
  /// with the element's own words.
  explicit RandomStream(const AnyDraws& draws, SourceLine where = SourceLine::here());

  /// Internal: the stream of one element of an Elementwise, whose number is the element's index.
  static RandomStream of_element(runtime::ElementReader& reader);

  /// A copy would repeat the draws.
  RandomStream(const RandomStream&) = delete;
  RandomStream(RandomStream&&) noexcept = default;
  RandomStream& operator=(const RandomStream&) = delete;
  RandomStream& operator=(RandomStream&&) = delete;
  ~RandomStream() = default;

  /// Draws the next value, with parameters as for `draw`. Two draws in one C++ expression throw a
  /// KernelError, since compilers evaluate operands in different orders.
  AnyValue next(DType dtype, const Distribution& distribution,
                SourceLine where = SourceLine::here(), const Expression& expression = {});

  template <Scalar T>
  Value<T> next(const Distribution& distribution, SourceLine where = SourceLine::here(),
                const Expression& expression = {}) {
    return Value<T>(next(dtype_of<T>(), distribution, where, expression), where);
  }

 private:
  struct OpenExpression {
    std::weak_ptr<const bool> lifetime;
    /// The branch or loop that it is in. A body's draws surely follow those of its condition.
    u64 region;
  };

  RandomStream(const std::vector<Value<u32>>& first_words, const KeyArg& key, SourceLine where);
  void check_order(const Expression& expression, SourceLine where);
  void check_company(const Family& family, SourceLine where);
  std::vector<Value<u32>> take_words(int count, SourceLine where);

  KeyArg key_;
  // Locals: the latest block of words, how many of them are left, and how many blocks and draws
  // there have been.
  AnyValue block_;
  AnyValue words_left_;
  AnyValue blocks_;
  AnyValue draws_;
  /// Whether a NaN from it may go unreported.
  bool keeps_nan_ = true;
  std::vector<OpenExpression> open_;
  const Family* last_family_ = nullptr;
};

/// The key whose sequence of words `RandomStream(key, number)` reads. So a fill with this key
/// replays a stream that draws from one distribution, if its elements own 32 bits or more.
Key stream_key(Key key, u64 number);

}  // namespace variate
