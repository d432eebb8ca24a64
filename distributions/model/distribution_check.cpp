#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/model/host_constraints.hpp"
#include "variate/distributions/model/param_text.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/params/weights.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

void check_dtype(const Family& family, DType dtype) {
  if (family.yields(dtype)) {
    return;
  }
  std::vector<std::string> names;
  for (const DType other : family.dtypes()) {
    names.push_back(dtype_text(other));
  }
  const std::string by_rounding =
      is_fp8(dtype) && family.yields(DType::f32)
          ? fmt::format("sample {} and narrow it with stochastic_round, or ",
                        dtype_text(DType::f32))
          : "";
  throw InputError(fmt::format("{} cannot be sampled as {}; {}choose from {}", family.name(),
                               dtype_text(dtype), by_rounding, fmt::join(names, ", ")));
}

void check_number(const ParamInfo& info, Number number, std::string_view subscript = {}) {
  if (!info.range.contains(number)) {
    throw InputError(fmt::format("{}{} must be {}, not {}", info.name, subscript, info.range.text,
                                 sampling::exact_text(number)));
  }
}

void check_array(const ParamInfo& info, const Array& array) {
  const Range& range = info.range;
  if (!std::isnan(array.least()) && range.contains(array.least()) &&
      range.contains(array.greatest()) && (range.kind != Range::Kind::whole || array.is_whole())) {
    return;
  }
  for (u64 place = 0; place < array.size(); ++place) {
    if (!range.contains(array[place])) {
      check_number(info, array[place], ir::subscript_text(array.shape(), place));
    }
  }
}

void check_kind(const ParamInfo& info, const Param& param) {
  const bool is_weights = info.range.kind == Range::Kind::weights;
  if ((is_weights || info.rank == 2) && param.is_tensor()) {
    throw InputError(
        fmt::format("{} is prepared on the host; give it as an Array, not a tensor", info.name));
  }
  if (is_weights && param.is_array() && param.shape().size() > 1) {
    throw InputError(
        fmt::format("{} has the shape {}; give it one axis", info.name, shape_text(param.shape())));
  }
  if (param.is_law() != (info.range.kind == Range::Kind::law) ||
      (is_weights ? !param.is_table() && param.shape().size() != 1 : param.is_table()) ||
      (info.range.kind == Range::Kind::choice && !param.is_comptime())) {
    throw InputError(fmt::format("{} must be {}", info.name, info.range.text));
  }
  if (!is_weights && param.shape().size() < static_cast<std::size_t>(info.rank)) {
    throw InputError(fmt::format("{} must be {}", info.name, sampling::requirement_of(info)));
  }
}

void check_param(const ParamInfo& info, const Param& param) {
  check_kind(info, param);
  if (param.is_number()) {
    check_number(info, param.number());
  } else if (param.is_array() && info.range.kind == Range::Kind::weights) {
    sampling::check_weights(param.array());
  } else if (param.is_array()) {
    check_array(info, param.array());
  }
}

/// Checks a distribution of scalars for each set of numbers that its parameters broadcast to.
void check_each_set(const Distribution& distribution, const Shape& shape, DType dtype) {
  const Family& family = distribution.family();
  const u64 count = element_count(shape);
  if (family.constrain != nullptr) {
    sampling::check_constraints(distribution, shape, dtype);
  }
  for (u64 place = 0; family.check != nullptr && place < count; ++place) {
    const Params numbers = set_at(distribution, shape, place);
    try {
      family.check(numbers, dtype);
    } catch (const InputError& error) {
      throw InputError(sampling::at_text(shape, place) + error.what());
    }
  }
  if (family.spread == nullptr || !is_float(dtype)) {
    return;
  }
  NoiseCheck noise(dtype);
  for (u64 place = 0; place < count; ++place) {
    const Spread spread = family.spread(set_at(distribution, shape, place));
    // In an Array, as in a tensor, a width that underflows just gives the limiting distribution.
    const bool underflows = !shape.empty() && spread.width < 4 * least_positive(real_for(dtype));
    if (!underflows && noise.shows(spread)) {
      return;
    }
  }
  noise.require_some();
}

}  // namespace

void Distribution::check(DType dtype) const {
  const u32 dtype_bit = 1U << static_cast<u32>(dtype);
  if ((passed_.bits.load(std::memory_order_relaxed) & dtype_bit) != 0) {
    return;
  }
  const ir::DefaultFloatMode float_mode;
  const Description& description = family_->description;
  check_dtype(*family_, dtype);
  for (std::size_t k = 0; k < params().size(); ++k) {
    if (!params_[k].is_given()) {
      throw InputError(fmt::format("{} needs the parameter {}, which must be {}", family_->name(),
                                   description.params[k].name,
                                   sampling::requirement_of(description.params[k])));
    }
  }
  const auto has_axes = [](const Param& param) { return !param.shape().empty(); };
  const Shape shape = std::ranges::any_of(params(), has_axes) ? batch_shape(*this) : Shape();
  if (description.sample != Sample::scalar) {
    vector_length(*this);
  }
  try {
    for (std::size_t k = 0; k < params().size(); ++k) {
      if (!family_->is_left_out(k, params_[k])) {
        check_param(description.params[k], params_[k]);
      }
      if (description.sets_shape(description.params[k]) && element_count(params_[k].shape()) > 1) {
        throw InputError(fmt::format("{} is the length of every sample, so it must be one number",
                                     description.params[k].name));
      }
    }
    if (family_->check != nullptr && description.sample != Sample::scalar) {
      family_->check(params_, dtype);
    } else if (std::ranges::all_of(params(), &Param::is_on_host)) {
      check_each_set(*this, shape, dtype);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", family_->name(), error.what()));
  }
  passed_.bits |= dtype_bit;
}

}  // namespace variate
