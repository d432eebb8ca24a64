#include "variate/distributions/model/host_constraints.hpp"

#include <algorithm>
#include <memory>

#include <fmt/args.h>
#include <fmt/format.h>

#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/model/param_text.hpp"
#include "variate/distributions/params/conversions.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/runtime/algorithms/host_function.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate::sampling {
namespace {

using runtime::HostFunction;
/// The bits of one set of parameters.
using Inputs = std::array<u64, max_params>;

/// All that the traced constraints depend on.
struct Specialisation {
  const Family* family;
  DType dtype;
  std::array<DType, max_params> sources = {};
  std::array<std::optional<HostScalar>, max_params> comptime = {};

  auto operator<=>(const Specialisation&) const = default;

  /// A function of the parameters, whose result is what `pick` makes of the constraints.
  HostFunction function(const std::function<AnyValue(std::span<const Constraint>)>& pick) const {
    const auto body = [*this, pick](std::span<const AnyValue> inputs) {
      Params params;
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        params[k] = comptime[k] ? Param::comptime(comptime[k]->number()) : Param(inputs[k]);
      }
      std::vector<Constraint> constraints;
      family->constrain(params, AnyConstraints(dtype, true, constraints));
      return pick(constraints);
    };
    const auto own = std::span(sources).first(family->description.params.size());
    return {"check_" + family->name(), {own.begin(), own.end()}, body};
  }
};

/// Counts from 1, so that 0 means that all hold.
AnyValue first_broken(std::span<const Constraint> constraints) {
  Value<u32> number = 0;
  for (u32 k = constraints.size(); k > 0; --k) {
    number = select(constraints[k - 1].holds, number, k);
  }
  return number.any();
}

std::shared_ptr<const HostFunction> checker_for(const Specialisation& specialisation) {
  static auto& recent = *new RecentlyUsed<Specialisation, std::shared_ptr<const HostFunction>>(256);
  if (auto known = recent.find(specialisation)) {
    return *std::move(known);
  }
  return recent.add(specialisation, std::shared_ptr<const HostFunction>(
                                        new HostFunction(specialisation.function(first_broken))));
}

std::string wider_dtype_or_none(Specialisation specialisation, std::span<const u64> inputs) {
  const DType own = specialisation.dtype;
  const Family& family = *specialisation.family;
  for (const DType other : {DType::f32, DType::i32, DType::f64, DType::i64, DType::u64}) {
    // A count goes on as an integer only where no float holds it.
    const bool is_akin = is_float(other) ? is_float(own) : !is_float(own) || size_of(other) == 8;
    specialisation.dtype = other;
    if (is_akin && size_of(other) >= size_of(own) && family.yields(other) &&
        (*checker_for(specialisation))(inputs) == 0) {
      return "use the dtype " + dtype_text(other);
    }
  }
  return family.description.output == Output::real
             ? "no dtype can, so rescale the parameters"
             : "no dtype can, so choose parameters that give smaller values";
}

/// Traces the constraints again, since a checker keeps neither their messages nor their figures.
std::string explain(const Specialisation& specialisation, const Params& numbers,
                    std::span<const u64> inputs, std::size_t broken) {
  std::optional<Constraint> constraint;
  specialisation.function([&](auto all) { return constraint.emplace(all[broken]).holds.any(); });

  fmt::dynamic_format_arg_store<fmt::format_context> words;
  for (std::size_t k = 0; k < constraint->figures.size(); ++k) {
    const auto pick = [&](auto all) { return all[broken].figures[k].any(); };
    const auto figure = ir::from_bits<double>(specialisation.function(pick)(inputs));
    const bool is_count = specialisation.family->description.output == Output::count;
    words.push_back(is_count ? exact_text(figure) : fmt::format("{:.3g}", figure));
  }
  const std::vector<ParamInfo>& infos = specialisation.family->description.params;
  for (std::size_t k = 0; k < infos.size(); ++k) {
    words.push_back(fmt::arg(infos[k].name.c_str(), param_text(infos[k], numbers[k])));
  }
  words.push_back(fmt::arg("dtype", dtype_text(specialisation.dtype)));
  words.push_back(fmt::arg("real", dtype_text(real_for(specialisation.dtype))));

  std::string message = constraint->message;
  try {
    message = fmt::vformat(message, words);
  } catch (const fmt::format_error&) {  // NOLINT(bugprone-empty-catch): its braces are plain text.
  }
  return constraint->depends_on_dtype ? message + "; " + wider_dtype_or_none(specialisation, inputs)
                                      : message;
}

}  // namespace

void check_constraints(const Distribution& distribution, const Shape& shape, DType dtype) {
  const std::span<const Param> params = distribution.params();
  const auto varies = [&](std::size_t k) {
    return params[k].is_array() && distribution.family().description.params[k].rank == 0;
  };
  Specialisation specialisation{&distribution.family(), dtype};
  Inputs all_inputs = {};
  const std::span inputs = std::span(all_inputs).first(params.size());
  for (std::size_t k = 0; k < params.size(); ++k) {
    // A constraint sees a list of weights as its length.
    const HostScalar scalar(params[k].is_number() ? params[k].number() : params[k].array().size());
    specialisation.sources[k] = varies(k) ? params[k].array().dtype() : scalar.dtype;
    if (params[k].is_comptime()) {
      specialisation.comptime[k] = scalar;
    }
    inputs[k] = scalar.bits;
  }

  const auto read = [&](std::size_t k, u64 first, std::span<u64> column) {
    if (varies(k)) {
      read_broadcast(params[k].array(), shape, first, column);
    } else {
      std::ranges::fill(column, inputs[k]);
    }
  };
  const auto take = [&](u64 first, std::span<const u64> broken) {
    const auto found = std::ranges::find_if(broken, std::identity());
    if (found == broken.end()) {
      return true;
    }
    const u64 place = first + (found - broken.begin());
    for (std::size_t k = 0; k < params.size(); ++k) {
      read(k, place, inputs.subspan(k, 1));
    }
    const Params numbers = set_at(distribution, shape, place);
    throw InputError(at_text(shape, place) + explain(specialisation, numbers, inputs, *found - 1));
  };

  const std::shared_ptr<const HostFunction> checker = checker_for(specialisation);
  if (shape.empty()) {
    // Without `map`, which allocates.
    for (std::size_t k = 0; k < params.size(); ++k) {
      read(k, 0, inputs.subspan(k, 1));
    }
    take(0, std::array{(*checker)(inputs)});
  } else {
    checker->map(element_count(shape), read, take);
  }
}

}  // namespace variate::sampling
