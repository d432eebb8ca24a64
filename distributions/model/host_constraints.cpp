#include "variate/distributions/model/host_constraints.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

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

/// Everything that the traced constraints depend on, which is the key of their cache.
struct Specialisation {
  const Family* family;
  DType dtype;
  std::array<DType, max_params> sources = {};
  std::array<std::optional<HostScalar>, max_params> comptime = {};

  auto operator<=>(const Specialisation&) const = default;

  /// Traces the constraints into a function of the parameters. `pick` chooses what it returns.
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

/// The number of the first constraint that fails, counting from 1, or 0 if all hold.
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

/// Whether to suggest `other` in place of `own`. Counts in a float may move to a 64-bit integer.
bool may_replace(DType own, DType other) {
  const bool is_akin = is_float(other) ? is_float(own) : !is_float(own) || size_of(other) == 8;
  return is_akin && size_of(other) >= size_of(own);
}

/// Traces the constraints again, since a checker keeps neither their messages nor their figures.
Constraint constraint_of(const Specialisation& specialisation, std::size_t number) {
  std::optional<Constraint> constraint;
  specialisation.function([&](auto all) { return constraint.emplace(all[number]).holds.any(); });
  return *constraint;
}

std::string message_of(const Specialisation& specialisation, const Params& numbers,
                       std::span<const u64> inputs, std::size_t broken) {
  const Constraint constraint = constraint_of(specialisation, broken);
  fmt::dynamic_format_arg_store<fmt::format_context> words;
  for (std::size_t k = 0; k < constraint.figures.size(); ++k) {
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

  try {
    return fmt::vformat(constraint.message, words);
  } catch (const fmt::format_error&) {
    return constraint.message;  // Its braces are plain text.
  }
}

/// The message of a broken constraint, with the name of a dtype that would do, if that is the cure.
std::string explain(const Specialisation& own, const Params& numbers, std::span<const u64> inputs,
                    std::size_t broken) {
  std::string message = message_of(own, numbers, inputs, broken);
  if (!constraint_of(own, broken).depends_on_dtype) {
    return message;
  }
  const Family& family = *own.family;
  Specialisation wider = own;
  u64 still_broken = 0;
  for (const DType other : {DType::f32, DType::i32, DType::f64, DType::i64, DType::u64}) {
    if (!may_replace(own.dtype, other) || !family.yields(other)) {
      continue;
    }
    wider.dtype = other;
    still_broken = (*checker_for(wider))(inputs);
    const bool has_noise = is_float(other) && family.spread != nullptr;
    if (still_broken == 0 && !(has_noise && loses_noise(other, family.spread(numbers)))) {
      return message + "; use the dtype " + dtype_text(other);
    }
  }
  // The widest dtype may fail for a reason that no dtype bears on, which is then the one to report.
  if (still_broken != 0 && !constraint_of(wider, still_broken - 1).depends_on_dtype) {
    return message_of(wider, numbers, inputs, still_broken - 1);
  }
  return message + (family.description.output == Output::real
                        ? "; no dtype can, so rescale the parameters"
                        : "; no dtype can, so choose parameters that give smaller values");
}

}  // namespace

void check_constraints(const Distribution& distribution, const Shape& shape, DType dtype) {
  const std::span<const Param> params = distribution.params();
  const auto varies = [&](std::size_t k) {
    return params[k].is_array() && distribution.family().description.params[k].rank == 0;
  };
  Specialisation specialisation{&distribution.family(), dtype};
  std::array<u64, max_params> all_inputs = {};
  const std::span inputs = std::span(all_inputs).first(params.size());
  for (std::size_t k = 0; k < params.size(); ++k) {
    // A list of weights is passed as its length.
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
    if (std::reduce(broken.begin(), broken.end(), u64{0}, std::bit_or()) == 0) {
      return true;
    }
    const auto found = std::ranges::find_if(broken, std::identity());
    const u64 place = first + (found - broken.begin());
    for (std::size_t k = 0; k < params.size(); ++k) {
      read(k, place, inputs.subspan(k, 1));
    }
    const Params numbers = set_at(distribution, shape, place);
    throw InputError(at_text(shape, place) + explain(specialisation, numbers, inputs, *found - 1));
  };

  const std::shared_ptr<const HostFunction> checker = checker_for(specialisation);
  if (shape.empty()) {
    for (std::size_t k = 0; k < params.size(); ++k) {
      read(k, 0, inputs.subspan(k, 1));
    }
    take(0, std::array{(*checker)(inputs)});
    return;
  }
  // By reference, since a std::function would allocate for these.
  checker->map(element_count(shape), std::cref(read), std::cref(take));
}

}  // namespace variate::sampling
