#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/engines/engine.hpp"

namespace variate {

struct Discrete {
  using BuiltIn = Discrete;

  /// Weights or an Array for a fill. In a kernel, a DiscreteTable, whose own method is then used.
  Param weights;
  Param offset = 0;
  /// A DiscreteMethod. By default, the one that rocRAND uses with the engine.
  Param method = Param::comptime(-1);

  static Description describe() {
    // In the order of DiscreteMethod.
    static constexpr std::array<std::string_view, 2> methods = {"alias", "cdf"};
    return {
        .name = "discrete",
        .params = {{"weights", &Discrete::weights, range::weights,
                    "one for each value, in any unit"},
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

  void constrain(const AnyConstraints& constraints) const {
    const auto most = static_cast<u64>(greatest_whole(constraints.dtype()));
    const auto least = static_cast<i64>(least_whole(constraints.dtype()));
    // This avoids f64, as the sampler does. The test of `bits != 0` refuses an offset of 2^64.
    const Value<float> rough = offset.as<float>();
    const Value<u64> bits = offset.as<u64>();
    constraints.require_of_dtype(
        select(rough < 0, offset.as<i64>() >= least, bits <= most && (bits != 0 || rough == 0)),
        "weights[0] stands for {offset}, which {dtype} cannot hold");
    const Value<u32> last =
        (constraints.is_on_host() ? weights.as<u32>()
                                  : weights.table(DiscreteMethod::alias).size()) -
        1;
    constraints.require_of_dtype(
        cast<u64>(last) <= most - bits, "weights[{0}] stands for {1}, which {dtype} cannot hold",
        [&] { return std::vector{cast<double>(last), offset.as<double>() + cast<double>(last)}; });
  }

  template <class Real>
  AnyValue operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Integer = std::make_signed_t<WordOf<Real>>;
    return (cast<Integer>(entry(draws)) + offset.as<Integer>()).any();
  }

 private:
  Value<u32> entry(const AnyDraws& draws) const {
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
};

}  // namespace variate
