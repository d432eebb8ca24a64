#include "variate/distributions/distribution.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/float_mode.hpp"
#include "variate/ir/suggest.hpp"

namespace variate {
namespace {

void check_dtype(const Family& family, DType dtype) {
  if (family.yields(dtype)) {
    return;
  }
  std::vector<std::string_view> names;
  for (const DType other : all_dtypes) {
    if (family.yields(other)) {
      names.push_back(name_of(other));
    }
  }
  throw InputError(fmt::format("{} cannot be sampled as {}; choose from {}", family.name(),
                               name_of(dtype), fmt::join(names, ", ")));
}

void check_param(const Family& family, const ParamInfo& info, const Param& param) {
  if (!param.is_given()) {
    throw InputError(fmt::format("{} needs the parameter {}, which must be {}", family.name(),
                                 info.name, info.range.text));
  }
  if (param.has_weights() != (info.range.kind == Range::Kind::weights) ||
      (info.range.kind == Range::Kind::choice && !param.is_comptime())) {
    throw InputError(fmt::format("{}: {} must be {}", family.name(), info.name, info.range.text));
  }
  if (param.is_number() && !info.range.contains(param.number())) {
    throw InputError(fmt::format("{}: {} must be {}, not {}", family.name(), info.name,
                                 info.range.text, static_cast<double>(param.number())));
  }
}

}  // namespace

bool Range::contains(Number x) const {
  return (excludes_low ? x > low : x >= low) && x <= high &&
         (kind == Kind::real || x == std::floor(x));
}

bool Family::yields(DType dtype) const {
  switch (description.output) {
    case Output::real: return is_float(dtype);
    case Output::count: return dtype != DType::boolean;
    case Output::word: return is_integer(dtype);
    default: return true;
  }
}

DType Family::default_dtype(const Engine& engine) const {
  switch (description.output) {
    case Output::real: return DType::f32;
    case Output::count: return DType::i32;
    case Output::word: return engine.word;
    default: return DType::boolean;
  }
}

std::size_t Family::find_param(std::string_view param_name) const {
  std::vector<std::string_view> names;
  names.reserve(description.params.size());
  for (const ParamInfo& info : description.params) {
    names.emplace_back(info.name);
  }
  return find_name(name() + " parameter", param_name, names);
}

void Distribution::set(std::string_view name, Param value) {
  params_[family_->find_param(name)] = std::move(value);
}

void Distribution::check(DType dtype) const {
  const ir::DefaultFloatMode float_mode;
  check_dtype(*family_, dtype);
  for (std::size_t k = 0; k < params().size(); ++k) {
    check_param(*family_, family_->description.params[k], params_[k]);
  }
  if (!std::ranges::all_of(params(), &Param::is_on_host)) {
    return;
  }
  try {
    family_->check(params_, dtype);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", family_->name(), error.what()));
  }
}

namespace erasure {

Description checked(Description description, std::size_t struct_size) {
  const std::size_t count = description.params.size();
  if (count > max_params) {
    throw InputError(fmt::format("{} has {} parameters; at most {} are possible", description.name,
                                 count, max_params));
  }
  if (struct_size != std::max<std::size_t>(count * sizeof(Param), 1)) {
    throw InputError(
        fmt::format("{} has a member that describe() does not list; make every member "
                    "a listed Param, with Param::comptime for what shapes the code",
                    description.name));
  }
  return description;
}

Params read_params(const Description& description, void* object) {
  Params params;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    params[k] = *description.params[k].locate(object);
  }
  return params;
}

void write_params(const Description& description, const Params& params, void* object) {
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    *description.params[k].locate(object) = params[k];
  }
}

}  // namespace erasure
}  // namespace variate
