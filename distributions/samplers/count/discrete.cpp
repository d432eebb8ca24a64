#include "variate/distributions/samplers/count/discrete.hpp"

#include "variate/distributions/engines/engine.hpp"

namespace variate {

void Discrete::constrain(const AnyConstraints& constraints) const {
  const auto most = static_cast<u64>(greatest_whole(constraints.dtype()));
  const auto least = static_cast<i64>(least_whole(constraints.dtype()));
  // With no f64, which the values do not need either. Only 2^64 itself has low bits of 0 up there.
  const Value<float> rough = offset.as<float>();
  const Value<u64> bits = offset.as<u64>();
  constraints.require_of_dtype(
      select(rough < 0, offset.as<i64>() >= least, bits <= most && (bits != 0 || rough == 0)),
      "weights[0] stands for {offset}, which {dtype} cannot hold");
  const Value<u32> last =
      (constraints.is_on_host() ? weights.as<u32>() : weights.table(DiscreteMethod::alias).size()) -
      1;
  constraints.require_of_dtype(
      cast<u64>(last) <= most - bits, "weights[{0}] stands for {1}, which {dtype} cannot hold",
      [&] { return std::vector{cast<double>(last), offset.as<double>() + cast<double>(last)}; });
}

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
