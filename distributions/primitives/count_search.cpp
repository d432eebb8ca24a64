#include "variate/distributions/primitives/count_search.hpp"

#include <numeric>

#include "variate/distributions/primitives/double_float.hpp"
#include "variate/distributions/primitives/unit_interval.hpp"

namespace variate::sampling {
namespace {

/// Counts above 0 are summed in blocks, which are so short that no probability is lost in a sum.
constexpr std::array block_sizes = {2, 4, 4, 4, 4, 4};
/// Up to here the search has no loop and no division.
constexpr int last_unrolled = std::accumulate(block_sizes.begin(), block_sizes.end(), 0);
/// The probability beyond this count is less than 1e-40.
constexpr int last_searched = 96;
/// Stands for 0 in comparisons, so that they do not depend on whether a device flushes subnormals.
constexpr double nothing = 0x1p-90;

template <class Real>
DoubleFloat<Real> plus(const DoubleFloat<Real>& left, Value<Real> step) {
  const auto sum = DoubleFloat<Real>::sum(left.head, step);
  return {sum.head, left.rest + sum.rest};
}

}  // namespace

template <class Real>
CountSearch<Real>::CountSearch(Value<Real> log_of_first, Growth growth, double share)
    : growth_(std::move(growth)), share_(share), last_chance_(exp(log_of_first) * share) {
  blocks_.push_back({-last_chance_, nothing});
  int count = 0;
  for (const int block_size : block_sizes) {
    std::vector<Value<Real>> block;
    for (int k = 0; k < block_size; ++k, ++count) {
      last_chance_ = last_chance_ * (growth_(count) * (1.0 / (count + 1)));
      block.push_back(last_chance_);
    }
    block.emplace_back(nothing);
    for (int k = block_size - 1; k >= 0; --k) {
      block[k] = block[k + 1] - block[k];
    }
    // The first is subtracted, not compared, so empty blocks must leave it at exactly 0.
    block.front() = block.front() - nothing;
    blocks_.push_back(block);
  }
}

template <class Real>
Attempt CountSearch<Real>::attempt(Value<Word> high_word, Value<Word> low_word) const {
  const Value<Real> u = unit(high_word).named("u");
  DoubleFloat<Real> left{u, unit(low_word) * (std::numeric_limits<Real>::epsilon() / 2)};
  Value<u32> passed = 0;
  for (const std::vector<Value<Real>>& block : blocks_) {
    left = plus(left, block.front());
    for (const Value<Real>& bound : std::span(block).subspan(1)) {
      passed = passed + cast<u32>(left.head + left.rest > bound);
    }
  }

  Var<u32> count(passed, "count");
  Var<bool> is_found(passed <= last_unrolled, "is_found");
  if_(passed > last_unrolled && u < share_ + (1 - greatest_share), [&] {
    Var<Real> head(left.head, "left");
    Var<Real> rest(left.rest, "left_rest");
    Var<Real> chance(last_chance_, "chance");
    loop([&] {
      const Value<Real> k = cast<Real>(count);
      chance = chance * (growth_(k - 1) / k);
      const DoubleFloat<Real> next = plus<Real>({head, rest}, -chance);
      head = next.head;
      rest = next.rest;
      is_found = next.head + next.rest <= nothing;
      break_if(is_found || count == last_searched);
      count += 1;
    });
  });
  return {cast<Word>(count), is_found};
}

template class CountSearch<float>;
template class CountSearch<double>;

}  // namespace variate::sampling
