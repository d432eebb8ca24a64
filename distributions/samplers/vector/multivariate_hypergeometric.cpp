#include "variate/distributions/samplers/vector/multivariate_hypergeometric.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include <fmt/core.h>

#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/model/vector_checks.hpp"
#include "variate/distributions/primitives/conditional_counts.hpp"
#include "variate/distributions/primitives/count_attempts.hpp"
#include "variate/distributions/samplers/count/hypergeometric.hpp"

namespace variate {
namespace {

/// What the colours may sum to.
u64 most_items(DType dtype) {
  return size_of(dtype) == 8 ? u64{1} << 62 : std::numeric_limits<u32>::max();
}

/// A hypergeometric without its constraints, which the row has checked once for all its colours.
struct ColorCount {
  Param good;
  Param bad;
  Param sample;

  static Description describe() {
    return {.name = "color_count",
            .params = {{"good", &ColorCount::good, range::count},
                       {"bad", &ColorCount::bad, range::count},
                       {"sample", &ColorCount::sample, range::count}},
            .output = Output::count,
            .own_bits = own_draws<2>};
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    using Word = WordOf<Real>;
    return sampling::attempt_hypergeometric(good.as<Word>(), bad.as<Word>(), sample.as<Word>(),
                                            draws);
  }
};

void require_enough(Number items, Number sample) {
  if (sample > items) {
    throw InputError(fmt::format("nsample ({:.0f}) is above the sum of colors ({:.0f}); take fewer",
                                 sample, items));
  }
}

}  // namespace

Description MultivariateHypergeometric::describe() {
  return {.name = "multivariate_hypergeometric",
          .params = {{"colors", &MultivariateHypergeometric::colors, Hypergeometric::items,
                      "the number of items of each colour", 1},
                     {"nsample", &MultivariateHypergeometric::nsample, Hypergeometric::items,
                      "how many items are taken"}},
          .summary = "how many items of each colour a sample without replacement has",
          .support = "counts that sum to nsample, each at most its entry of colors",
          .method = "a hypergeometric for each colour, from the items and the sample that are left",
          .limits =
              "The dtype must hold nsample. The colors sum to less than 2^32, or in a 64-bit dtype "
              "to at most 2^62.",
          .output = Output::count,
          .own_bits = ColorCount::describe().own_bits,
          .sample = Sample::vector,
          .example = "colors=30,20,50 nsample=20"};
}

void MultivariateHypergeometric::check(DType dtype) const {
  std::vector<u64> sums;
  check_each_vector("colors", colors, [&](u64 start) {
    const Number sum = sum_of_vector(colors.array(), start);
    if (sum > most_items(dtype)) {
      throw InputError(fmt::format(
          "sums to {:.0f}, which is too many items for {}; {}", sum, dtype_text(dtype),
          sum > most_items(DType::i64) ? "no dtype takes more than 2^62" : "use the dtype i64"));
    }
    sums.push_back(static_cast<u64>(sum));
  });
  if (!nsample.is_on_host()) {
    return;
  }
  const Number most = nsample.is_array() ? nsample.array().greatest() : nsample.number();
  if (most > greatest_whole(dtype)) {
    const DType wider = most <= greatest_whole(DType::i32) ? DType::i32 : DType::i64;
    throw InputError(fmt::format("{} cannot count {:.0f} items; use the dtype {}",
                                 dtype_text(dtype), most, dtype_text(wider)));
  }
  if (sums.empty() || most <= std::ranges::min(sums)) {
    return;
  }
  // Only now does it matter which sample meets which colours.
  const Shape& axes = colors.shape();
  const Distribution pairs =
      ColorCount{Array(std::move(sums), Shape(axes.first(axes.size() - 1))), 0, nsample};
  const Shape shape = batch_shape(pairs);
  for (u64 place = 0; place < element_count(shape); ++place) {
    const Params pair = set_at(pairs, shape, place);
    require_enough(pair[0].number(), pair[2].number());
  }
}

template <class Real>
void MultivariateHypergeometric::fill_row(const Row& row) const {
  using Count = WordOf<Real>;
  const u64 most = most_items(row.dtype());
  const auto items_at = [&](Value<u32> k) { return colors[k].as<u64>().named("items"); };
  const auto add = [&](Value<u64> a, Value<u64> b) { return min(a + b, most + 1); };
  Var<u64> items(0, "all_items");
  row.for_each(row.size(), [&](Value<u32> k) { items = add(items, items_at(k)); });
  items = row.reduce<u64>(items, add);
  const Value<u64> sample = nsample.as<u64>();
  row.require(items <= most && sample <= min(items, static_cast<u64>(greatest_whole(row.dtype()))));

  const auto count = [&](Value<u32> entry, Value<u64> good, Value<u64> bad, Value<Count> left) {
    // The last colour takes what is left, which spares a short vector much of its work.
    Var<Count> drawn(min(left, cast<Count>(good)), "drawn");
    if_(bad > 0, [&] {
      drawn = row.draw<Count>(ColorCount{cast<Count>(good), cast<Count>(bad), left}, entry);
    });
    return drawn.read();
  };
  sampling::store_conditional_counts<Real>(row, {items_at, count, true}, items,
                                           cast<Count>(sample));
}

template void MultivariateHypergeometric::fill_row<float>(const Row&) const;
template void MultivariateHypergeometric::fill_row<double>(const Row&) const;

}  // namespace variate
