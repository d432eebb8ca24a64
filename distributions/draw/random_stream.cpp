#include "variate/distributions/draw/random_stream.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "variate/distributions/draw/kernel_draw.hpp"
#include "variate/distributions/engines/philox.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/elementwise/elementwise.hpp"

namespace variate {
namespace {

constexpr u32 block_words = 4;

/// The key of a numbered stream. The number goes into Philox's counter, so that all invocations
/// share the round keys.
template <class AnyKey, class Word>
AnyKey numbered(const AnyKey& key, Word attempt, u64 purpose, Word number) {
  const AnyKey first = mixing::derive(key, attempt, purpose);
  return {first.seed, first.stream + number};
}

KeyArg key_of(const AnyDraws::Owner& owner) {
  return numbered(owner.key, cast<u64>(owner.attempt), mixing::for_samplers_streams, owner.index);
}

/// A block that ends with those words.
Line<u32> block_ending_with(const std::vector<Value<u32>>& words) {
  std::vector<Value<u32>> all(block_words - words.size(), 0);
  std::ranges::copy(words, std::back_inserter(all));
  return all;
}

}  // namespace

RandomStream::RandomStream(const KeyArg& key, const Index& number, SourceLine where)
    : RandomStream(std::vector<Value<u32>>(),
                   numbered(key, Value<u64>(0), mixing::for_streams, Value<u64>(number.value)),
                   where) {}

RandomStream::RandomStream(const AnyDraws& draws, SourceLine where)
    : RandomStream(draws.take_all(), key_of(draws.owner()), where) {
  keeps_nan_ = is_float(draws.dtype());
}

RandomStream::RandomStream(const std::vector<Value<u32>>& first_words, const KeyArg& key,
                           SourceLine where)
    : key_{key.seed.named("rng_seed"), key.stream.named("rng_stream")},
      block_(ir::declare_local(block_ending_with(first_words).any(), "rng_block", where)),
      words_left_(ir::declare_phase(Value<u32>(first_words.size()).any(), "rng_left", where)),
      blocks_(ir::declare_local(Value<u64>(0).any(), "rng_blocks", where)),
      draws_(ir::declare_local(Value<u64>(0).any(), "rng_draws", where)) {}

RandomStream RandomStream::of_element(runtime::ElementReader& reader) {
  const KeyArg key = KeyArg::of_element(reader);
  return {key, reader.index()};
}

AnyValue RandomStream::next(DType dtype, const Distribution& distribution, SourceLine where,
                            const Expression& expression) {
  check_order(expression, where);
  check_company(distribution.family(), where);
  const auto draw = sampling::KernelDraw::of(distribution, dtype, philox_engine, where);
  if (!is_float(dtype) || !keeps_nan_) {
    sampling::note_error(draw.inputs.problems != 0, where);
  }
  // Retries take their words from a side sequence that this number picks, so every invocation
  // consumes the stream at the same rate.
  const Value<u64> number(ir::read_local(draws_, where));
  ir::write_local(draws_, (number + 1).any(), where);
  const auto words = [&](Value<u64> /*run*/, int count) { return take_words(count, where); };
  return draw.sample(key_, {.index = number, .words = words});
}

void RandomStream::check_order(const Expression& expression, SourceLine where) {
  const u64 region = ir::Builder::current(where).region();
  std::erase_if(open_, [](const OpenExpression& open) { return open.lifetime.expired(); });
  if (std::ranges::count(open_, region, &OpenExpression::region) > 0) {
    throw KernelError(where,
                      "this expression draws twice from one stream, and compilers differ on which "
                      "comes first; give each draw a statement of its own");
  }
  open_.push_back({expression.lifetime, region});
}

void RandomStream::check_company(const Family& family, SourceLine where) {
  const Family* last = std::exchange(last_family_, &family);
  if (last == nullptr || last == &family) {
    return;
  }
  for (const Family* each : {last, &family}) {
    if (!each->description.length_param.empty()) {
      throw KernelError(where, fmt::format("the values of {} belong together, and other draws "
                                           "would leave gaps in them; give it a stream of its own",
                                           each->name()));
    }
  }
}

/// In straight-line code and short loops, the count of words left is known while tracing, so all
/// this bookkeeping folds away.
std::vector<Value<u32>> RandomStream::take_words(int count, SourceLine where) {
  const Value<u32> left(ir::read_local(words_left_, where));
  const Line<u32> before(ir::read_local(block_, where));
  if_(left < count, [&] {
    const Value<u64> number(ir::read_local(blocks_, where));
    const Line<u32> fresh = philox_engine.block(key_, low_half(number), high_half(number));
    ir::write_local(block_, fresh.any(), where);
    ir::write_local(blocks_, (number + 1).any(), where);
  });
  ir::write_local(words_left_, ((left - count) % block_words).any(), where);

  const Line<u32> after(ir::read_local(block_, where));
  const Line<u32> ring = Line<u32>::generate(block_words, [&](int k) {
    return count == 1 ? after[k] : select(left + k >= block_words, before[k], after[k]);
  });
  std::vector<Value<u32>> words;
  words.reserve(count);
  for (int k = 0; k < count; ++k) {
    words.push_back(ring[(k - left) % block_words].named("word"));
  }
  return words;
}

Key stream_key(Key key, u64 number) {
  return numbered(key, u64{0}, mixing::for_streams, number);
}

}  // namespace variate
