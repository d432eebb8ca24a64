#include "variate/distributions/fill/param_guard.hpp"

#include <algorithm>

#include "variate/ir/math/float_format.hpp"

namespace variate::sampling {
namespace {

template <class Real>
Value<bool> in_range(const Param& param, const Range& range) {
  using Format = ir::FloatFormat<Real>;
  const Value<Real> x = param.as<Real>();
  const auto magnitude = bit_cast<ir::BitsOf<Real>>(x) & (Format::sign - 1);
  const bool allows_infinity = range.high > range::largest;
  const Value<bool> is_number = magnitude < Format::infinity + (allows_infinity ? 1 : 0);
  return is_number && (range.excludes_low ? x > range.low : x >= range.low) && x <= range.high;
}

AnyValue choose(Value<bool> condition, AnyValue if_true, AnyValue if_false) {
  return ir::apply(ir::Op::select, {condition.any(), if_true, if_false}, SourceLine::here());
}

u64 marker_bits(DType dtype) {
  switch (dtype) {
    case DType::boolean: return 0;
    case DType::f16: return 0x7e00;
    case DType::bf16: return 0x7fc0;
    case DType::f32: return ir::FloatFormat<float>::quiet_nan;
    case DType::f64: return ir::FloatFormat<double>::quiet_nan;
    default: return is_signed(dtype) ? u64{1} << (bits_of(dtype) - 1) : ir::all_ones(dtype);
  }
}

}  // namespace

GuardedInputs guard_inputs(const LineSampler& sampler, const Distribution& distribution) {
  const std::vector<ParamInfo>& infos = distribution.family().description.params;
  GuardedInputs guarded{.valid = true};
  for (const ParamUse& use : sampler.uses()) {
    const Param& param = distribution.params()[use.param];
    const Range& range = infos[use.param].range;
    if (param.is_number() || range.kind != Range::Kind::real) {
      guarded.inputs.push_back(param.read(use.form));
      continue;
    }
    const Value<bool> valid = real_for(sampler.dtype()) == DType::f64
                                  ? in_range<double>(param, range)
                                  : in_range<float>(param, range);
    const Param harmless = range.contains(1) ? 1 : std::min(range.high, range.low + 1);
    const auto in_form = [&](const Param& source) {
      return std::get<AnyValue>(source.read(use.form));
    };
    guarded.inputs.emplace_back(choose(valid, in_form(param), in_form(harmless)));
    guarded.valid = guarded.valid && valid;
  }
  return guarded;
}

AnyValue mark_invalid(AnyValue values, Value<bool> valid) {
  const DType dtype = values.type().scalar;
  return choose(valid, values, ir::constant(dtype, marker_bits(dtype), SourceLine::here()));
}

}  // namespace variate::sampling
