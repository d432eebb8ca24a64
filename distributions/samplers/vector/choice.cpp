#include "variate/distributions/samplers/vector/choice.hpp"

#include "variate/distributions/draw/fair_word.hpp"
#include "variate/distributions/model/vector_checks.hpp"

namespace variate {
namespace {

constexpr int significand_bits = 23;

constexpr u32 significand_mask = (1U << significand_bits) - 1;

/// What is left of a score after 12 bits of exponent and the significand.
constexpr int tie_bits = 29;

/// A number that rises with weight / exponential. The weight's exponent is kept apart, so that no
/// ratio of weights is too large.
Value<u64> score_of(Value<u64> magnitude, Value<u64> word) {
  const Value<u32> one = ir::to_bits(1.0F);
  const auto significand = bit_cast<float>((low_half(magnitude) & significand_mask) | one);
  const Value<float> ratio = (significand / standard_exponential(low_half(word))).named("ratio");
  const Value<u64> order = (magnitude & ~u64{significand_mask}) + cast<u64>(bit_cast<u32>(ratio));
  return select(magnitude == 0, 0, (order << tie_bits) | (word >> (64 - tie_bits)));
}

}  // namespace

Description Choice::describe() {
  return {.name = "choice",
          .params = {{"p", &Choice::p, range::non_negative, "each entry's weight, in any unit", 1}},
          .summary =
              "entries drawn by weight without replacement, along the last axis; discrete "
              "draws with replacement",
          .support = "the numbers of the entries whose weight is above 0, each at most once",
          .method = "the entries in the order of weight / exponential",
          .limits =
              "takes 8 to 12 bytes of scratch memory for each entry, for as many rows at a time as "
              "have 2^23 entries; weights count to 24 bits",
          .output = Output::count,
          .own_bits = [](DType /*dtype*/) { return 64; },
          .sample = Sample::ordering,
          .shared_from = 256,
          .example = "p=1,0,5,2.5"};
}

void Choice::check(DType dtype) const {
  require_entry_numbers(dtype, "p", p);
}

template <class Real>
void Choice::fill_row(const Row& row) const {
  row.for_each(row.size(), [&](Value<u32> entry) {
    const Value<u64> word = row.draw<u64>(sampling::FairWord{}, entry);
    row.store(entry, score_of(p[entry].magnitude(), word));
  });
}

template void Choice::fill_row<float>(const Row&) const;
template void Choice::fill_row<double>(const Row&) const;

}  // namespace variate
