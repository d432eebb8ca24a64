#include "variate/distributions/model/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/model/tabulated.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate {
namespace {

/// Moves x to the nearer end of the range if it lies outside only by rounding error.
Number nearest_end(const Range& range, DType dtype, Number x) {
  if (std::isgreater(x, range.high) || (std::isless(x, range.low) && !range.excludes_low)) {
    const ir::DefaultFloatMode float_mode;
    const Number end = std::clamp<Number>(x, range.low, range.high);
    return std::abs(x - end) <= range.slack(dtype) ? end : x;
  }
  return x;
}

bool asks_for_law(const Distribution& distribution) {
  const Family& family = distribution.family();
  for (std::size_t k = 0; family.law != nullptr && k < distribution.params().size(); ++k) {
    if (family.description.params[k].range.choices.data() == range::methods.data()) {
      return sampling::asks_for_table(distribution.params()[k]);
    }
  }
  return false;
}

}  // namespace

double Range::slack(DType dtype) const {
  const double size = std::max(std::abs(low), std::abs(high));
  if (kind != Kind::real || !is_float(dtype) || size > 0x1p100) {
    return 0;
  }
  // An f64 gets f32's slack, since the caller may have computed it in f32. So does an fp8,
  // whose own step would let a probability of -0.125 pass.
  return size * (dtype == DType::bf16 ? 0x1p-7 : dtype == DType::f16 ? 0x1p-10 : 0x1p-21);
}

bool Range::contains(Number x) const {
  if (std::isnan(x)) {
    return takes_nan;
  }
  return (excludes_low ? x > low : x >= low) && x <= high &&
         (kind == Kind::real || kind == Kind::weights || x == std::floor(x));
}

bool Family::yields(DType dtype) const {
  if (is_fp8(dtype)) {
    return description.yields_fp8;
  }
  switch (description.output) {
    case Output::real: return is_float(dtype);
    case Output::count: return dtype != DType::boolean;
    case Output::sign: return is_float(dtype) || is_signed(dtype);
    case Output::word: return is_integer(dtype);
    case Output::flag: break;
  }
  return true;
}

std::vector<DType> Family::dtypes() const {
  std::vector<DType> dtypes;
  for (const DType dtype : all_dtypes) {
    if (yields(dtype)) {
      dtypes.push_back(dtype);
    }
  }
  return dtypes;
}

DType Family::default_dtype(const Engine& engine) const {
  switch (description.output) {
    case Output::real: return DType::f32;
    case Output::count:
    case Output::sign: return DType::i32;
    case Output::word: return engine.word;
    case Output::flag: break;
  }
  return DType::boolean;
}

bool Family::is_left_out(std::size_t place, const Param& param) const {
  return description.params[place].is_optional && param.is_number() &&
         param.number() == defaults[place].number();
}

std::size_t Family::find_param(std::string_view param_name) const {
  std::vector<std::string_view> names;
  names.reserve(description.params.size());
  for (const ParamInfo& info : description.params) {
    names.emplace_back(info.name);
  }
  return find_name(name() + " parameter", param_name, names);
}

Distribution::Distribution(const Law& law) : Distribution(sampling::tabulated_family()) {
  params_[0] = law.as_param();
}

void Distribution::set(std::string_view name, Param value) {
  set(family_->find_param(name), std::move(value));
}

void Distribution::set(std::size_t place, Param value) {
  if (place >= params().size()) {
    throw InputError(fmt::format("{} has {} parameters, so none has the number {}", family_->name(),
                                 params().size(), place));
  }
  params_[place] = std::move(value);
  passed_.bits = 0;
  settle(place);
}

void Distribution::settle(std::size_t place) {
  const Range& range = family_->description.params[place].range;
  Param& param = params_[place];
  if (param.is_number()) {
    const Number number = nearest_end(range, DType::f64, param.number());
    if (param.is_comptime() || range.kind == Range::Kind::choice ||
        family_->is_left_out(place, number)) {
      param = Param::comptime(number);
    } else if (number != param.number()) {
      param = number;
    }
  } else if (param.is_array()) {
    const Array array = param.array();
    const auto settled = [&](Number x) { return nearest_end(range, array.dtype(), x); };
    if (std::isgreater(settled(array.least()), array.least()) ||
        std::isless(settled(array.greatest()), array.greatest())) {
      std::vector<double> numbers(array.size());
      for (u64 k = 0; k < array.size(); ++k) {
        numbers[k] = static_cast<double>(settled(array[k]));
      }
      param = Array(std::move(numbers), array.shape());
    }
  }
}

std::optional<Distribution> Distribution::resolved() const {
  const bool is_tabulated = asks_for_law(*this);
  if (family_->resolve == nullptr && !is_tabulated) {
    return std::nullopt;
  }
  const ir::DefaultFloatMode float_mode;
  const auto resolve = [&]() -> std::optional<Distribution> {
    return is_tabulated ? law() : family_->resolve(params_);
  };
  using Name = std::pair<const Family*, std::array<std::pair<Number, bool>, max_params>>;
  Name name{family_, {}};
  for (std::size_t k = 0; k < params().size(); ++k) {
    if (!params_[k].is_number() || std::isnan(params_[k].number())) {
      return resolve();
    }
    name.second[k] = {params_[k].number(), params_[k].is_comptime()};
  }
  static auto& recent = *new RecentlyUsed<Name, Distribution>(32);
  if (std::optional<Distribution> known = recent.find(name)) {
    return known;
  }
  const std::optional<Distribution> other = resolve();
  return other ? std::optional(recent.add(name, *other)) : std::nullopt;
}

Law Distribution::law() const {
  if (family_ == &sampling::tabulated_family() && params_[0].is_law()) {
    return Law::of(params_[0]);
  }
  if (family_->law == nullptr) {
    throw InputError(
        fmt::format("{} has no law to make a table of; only real distributions of scalars do",
                    family_->name()));
  }
  for (std::size_t k = 0; k < params().size(); ++k) {
    if (params_[k].is_given() && !params_[k].is_number()) {
      throw InputError(
          fmt::format("{}: a table is made on the host from single numbers, and {} is not one; use "
                      "method=direct",
                      family_->name(), family_->description.params[k].name));
    }
  }
  check(DType::f64);
  const ir::DefaultFloatMode float_mode;
  return family_->law(params_);
}

namespace erasure {

Description checked(Description description, void* object, std::size_t size) {
  const std::size_t count = description.params.size();
  if (count > max_params) {
    throw InputError(fmt::format("{} has {} parameters; at most {} are possible", description.name,
                                 count, max_params));
  }
  std::set<const Param*> members;
  for (const ParamInfo& info : description.params) {
    if (!members.insert(info.locate(object)).second) {
      throw InputError(
          fmt::format("{} lists {} in the place of another parameter; list each member "
                      "once, and take Params from at most one base class",
                      description.name, info.name));
    }
  }
  if (size != count * sizeof(Param)) {
    throw InputError(
        fmt::format("{} has a member that describe() does not list; make every member "
                    "a listed Param, with Param::comptime for what shapes the code",
                    description.name));
  }
  return description;
}

void check_members(const Family& family, bool needs_check) {
  const bool is_scalar = family.description.sample == Sample::scalar;
  if (is_scalar != (family.trace != nullptr)) {
    throw InputError(
        family.name() +
        (is_scalar ? " has fill_row; say in describe() which Sample it makes"
                   : " describes a Sample of vectors; write fill_row in place of operator()"));
  }
  if (!is_scalar && family.constrain != nullptr) {
    throw InputError(fmt::format("{} has fill_row and {}; call row.require in its place",
                                 family.name(), needs_check ? "is_valid" : "constrain"));
  }
  if (!is_scalar && family.description.length_param.empty() &&
      std::ranges::all_of(family.description.params, std::logical_not(), &ParamInfo::rank)) {
    throw InputError(family.name() + " has fill_row but no vector; give a parameter the rank 1");
  }
  if (needs_check && family.check == nullptr) {
    throw InputError(family.name() +
                     " has is_valid, which never sees plain numbers; add a check for those");
  }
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
