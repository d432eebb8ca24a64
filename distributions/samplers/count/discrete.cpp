#include "variate/distributions/samplers/count/discrete.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/primitives/count_limits.hpp"

namespace variate {

Description Discrete::describe() {
  // In the order of DiscreteMethod.
  static constexpr std::array<std::string_view, 2> methods = {"alias", "cdf"};
  return {
      .name = "discrete",
      .params = {{"weights", &Discrete::weights, range::weights, "one for each value, in any unit"},
                 {"offset", &Discrete::offset, range::whole, "the value of the first weight"},
                 {"method", &Discrete::method, range::one_of(methods),
                  "by default, rocRAND's for the engine"}},
      .summary = "whole numbers with the given weights",
      .support = "offset + k, for each weight k that is above 0",
      .method =
          "Walker's alias table, or a binary search of the CDF, on 32 bits and 32 more if needed",
      .limits =
          "At most 2^30 weights, and the dtype must hold every value. A share is right to 2^-32 "
          "divided by the number of weights with the alias table, and to 2^-63 with the CDF.",
      .output = Output::count,
      .own_bits = [](DType /*dtype*/) { return 32; },
      .example = "weights=1,0,5,2.5 offset=10"};
}

void Discrete::check(DType dtype) const {
  const u64 last = weights.array().size() - 1;
  for (const u64 entry : {u64{0}, last}) {
    const Number value = offset.number() + entry;
    if (!holds_whole_number(dtype, value)) {
      throw InputError(
          fmt::format("weights[{}] stands for {:.0f}, which {} cannot hold; use a wider dtype "
                      "or another offset",
                      entry, value, name_of(dtype)));
    }
  }
}

template <class Real>
Value<bool> Discrete::is_valid(DType dtype) const {
  // With no f64, which the values do not need either. Only 2^64 itself has low bits of 0 up there.
  const Value<float> rough = offset.as<float>();
  const Value<u64> bits = offset.as<u64>();
  const auto most = static_cast<u64>(greatest_whole(dtype));
  const Value<bool> fits =
      select(rough < 0, offset.as<i64>() >= static_cast<i64>(least_whole(dtype)),
             bits <= most && (bits != 0 || rough == 0));
  const Value<u32> last = weights.table(DiscreteMethod::alias).size() - 1;
  return fits && cast<u64>(last) <= most - bits;
}

template Value<bool> Discrete::is_valid<float>(DType) const;
template Value<bool> Discrete::is_valid<double>(DType) const;

Value<u32> Discrete::entry(const AnyDraws& draws) const {
  const DiscreteMethod usual =
      draws.engine().prefers_alias ? DiscreteMethod::alias : DiscreteMethod::cdf;
  const DiscreteTable table =
      weights.table(method.number() < 0 ? usual : static_cast<DiscreteMethod>(method.number()));
  if (!draws.is_quasi()) {
    const DiscreteTable::Pick rough = table.from_halves(draws.word32(0), 0);
    Var<u32> picked(rough.entry, "entry");
    draws.rarely(!rough.is_settled,
                 [&] { picked = table.from_halves(draws.word32(0), draws.word32(1)).entry; });
    return picked;
  }
  if (table.method() == DiscreteMethod::alias) {
    throw InputError(
        "the alias method would undo the evenness of quasi-random points; use method=cdf");
  }
  return table.pick(draws.word64(0));
}

}  // namespace variate
