#include "variate/distributions/fill/plan/plan.hpp"

#include <fmt/core.h>

#include "variate/distributions/engines/data/credit.hpp"
#include "variate/distributions/fill/plan/label.hpp"
#include "variate/distributions/fill/walks/strided_walks.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/distributions/fill/walks/walk_vectors.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/label.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate::sampling {
namespace {

/// All that shapes an engine's code and label. Its address would not do: a copy may lie where
/// another did.
auto code_of(const Engine& engine) {
  return std::tuple(is_built_in(engine), engine.kind, engine.word, engine.block_words,
                    engine.prefers_alias, engine.is_scrambled,
                    reinterpret_cast<std::uintptr_t>(engine.block),
                    reinterpret_cast<std::uintptr_t>(engine.fair_block),
                    reinterpret_cast<std::uintptr_t>(engine.recurrence));
}

/// All that a fill's source depends on.
struct PlanKey {
  const Family* family;
  decltype(code_of(Engine())) engine;
  DType dtype;
  DeviceKind device;
  Math math;
  Tuning tuning;
  Signature signature;
  std::array<std::optional<Number>, max_params> comptime = {};

  auto operator<=>(const PlanKey&) const = default;
};

std::vector<std::string> notes(const PlanKey& key, const Engine& engine, const Tuning& tuning) {
  const Description& description = key.family->description;
  const bool is_flat = key.signature.pattern == Pattern::flat;
  const std::string job =
      description.sample == Sample::ordering
          ? fmt::format("Scores the entries of {} into out, to be sorted", description.name)
          : fmt::format("Fills out with {} values of {}{}", name_of(key.dtype), description.name,
                        is_flat ? ", from the index first on" : "");
  std::vector<std::string> lines = {
      fmt::format("{}. Engine: {}.", job, engine.name),
      fmt::format("Line size {}, {} values per thread, unroll {}.", tuning.line_size,
                  tuning.values_per_thread, tuning.unroll)};
  if (is_flat) {
    lines.push_back(walk_for(engine).launch_rule(tuning));
  }
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    if (key.comptime[k]) {
      lines.push_back(fmt::format("Comptime: {} = {}.", description.params[k].name,
                                  static_cast<double>(*key.comptime[k])));
    }
  }
  if (const std::string_view credit = engine_data::credit_for(engine); !credit.empty()) {
    lines.emplace_back(credit);
  }
  return lines;
}

/// What tells fills apart for the autotuner. A tuning that has gone stale is only slower.
std::string tuning_name(const PlanKey& key, const Engine& engine) {
  std::string text = fmt::format("fill {} {} {} {} {} {}", key.family->name(), name_of(key.dtype),
                                 engine.name, static_cast<int>(key.math),
                                 static_cast<int>(key.signature.pattern), key.signature.has_team);
  for (std::size_t k = 0; k < max_params; ++k) {
    text += key.comptime[k] ? fmt::format(" ={}", *key.comptime[k])
                            : fmt::format(" {}", key.signature.params[k].varies_in_row);
  }
  return text;
}

KernelHeader header_for(const Engine& engine, const PlanKey& key, const Tuning& tuning) {
  return {.name = fmt::format("fill_{}_{}", key.family->name(), name_of(key.dtype)),
          .workgroup_size = tuning.workgroup_size,
          .math = key.math,
          .notes = notes(key, engine, tuning),
          .where = {},
          .allows_markers = is_built_in(*key.family)};
}

runtime::ErrorReport report_for(const Family& family) {
  std::vector<std::string> messages;
  for (std::size_t bit = 0; bit <= family.description.params.size(); ++bit) {
    messages.push_back(describe_problems(1U << bit, family));
  }
  return runtime::ErrorReport(messages);
}

Plan plan_scalars(const Distribution& distribution, const Engine& engine, const PlanKey& key) {
  const LineSampler sampler(distribution, key.dtype, engine);
  const Pattern pattern = key.signature.pattern;
  const Walk& walk = walk_for(engine);
  const Tuning tuning = pattern == Pattern::scattered
                            ? complete_scattered(key.tuning, key.device)
                            : walk.complete(key.tuning, sampler, key.device);
  const Kernel kernel(header_for(engine, key, tuning), [&] {
    if (pattern == Pattern::flat) {
      walk.trace(Skeleton(sampler, tuning));
      return;
    }
    const Operands operands(key.signature, distribution, key.dtype, sampler.uses());
    if (pattern == Pattern::rows) {
      trace_rows(sampler, operands, tuning);
    } else {
      trace_scattered(sampler, operands, tuning);
    }
  });
  return {kernel, key.signature, tuning, sampler.uses(), sampler.element_bits()};
}

Plan plan_vectors(const Distribution& distribution, const Engine& engine, const PlanKey& key) {
  const Description& description = key.family->description;
  const Tuning tuning = complete_vectors(key.tuning, key.signature, description.sample, key.device);
  std::optional<std::vector<ParamUse>> uses;
  const auto trace = [&] {
    uses = trace_vectors(distribution, key.dtype, engine, key.signature, uses);
  };
  const KernelHeader header = header_for(engine, key, tuning);
  ir::trace(header, trace);
  const Kernel kernel(header, trace);
  return {kernel, key.signature, tuning, uses.value_or(std::vector<ParamUse>()),
          description.own_bits(key.dtype) * StateReader(engine, true).steps_per_word()};
}

}  // namespace

std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const Layout& layout,
                                      const FillOptions& options) {
  const Engine& engine = *options.engine;
  PlanKey key{.family = &distribution.family(),
              .engine = code_of(engine),
              .dtype = dtype,
              .device = device,
              .math = options.math,
              .tuning = options.tuning,
              .signature = signature_of(layout, distribution, engine, device)};
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    if (const Param& param = distribution.params()[k]; param.is_comptime()) {
      key.comptime[k] = param.number();
    }
  }
  // Bounded, so that ever new comptime numbers do not pile up kernels. Never destroyed: at exit,
  // a driver may already be gone.
  static auto& plans = *new RecentlyUsed<PlanKey, std::shared_ptr<const Plan>>(256);
  if (const auto known = plans.find(key)) {
    return *known;
  }
  const ir::DefaultFloatMode float_mode;
  const auto make = key.signature.pattern == Pattern::vectors ? plan_vectors : plan_scalars;
  Plan plan = make(distribution, engine, key);
  const std::string meaning = meaning_of(distribution, dtype, engine, key.math, key.signature);
  if (!meaning.empty()) {
    plan.kernel = runtime::labelled(fill_label(meaning, plan.tuning), plan.kernel);
  }
  if (key.signature.has_tensor() && !is_float(dtype)) {
    plan.bad_element = report_for(distribution.family());
  }
  plan.remembered =
      std::make_unique<RememberedTuning>(tuning_name(key, engine), meaning, plan.tuning);
  return plans.add(key, std::make_shared<const Plan>(std::move(plan)));
}

std::shared_ptr<const Plan> find_tuned_plan(const Distribution& distribution, DType dtype,
                                            const Device& device, const Layout& layout,
                                            const FillOptions& options) {
  auto plan = find_plan(distribution, dtype, device.info().kind, layout, options);
  if (options.tuning != Tuning{}) {
    return plan;
  }
  const std::optional<Tuning> best = plan->remembered->on(device);
  if (!best || best == plan->tuning) {
    return plan;
  }
  const FillOptions tuned{.engine = options.engine, .math = options.math, .tuning = *best};
  try {
    return find_plan(distribution, dtype, device.info().kind, layout, tuned);
  } catch (const InputError&) {
    // Another release may have found it, whose kernel was within the limits where ours is not.
    return plan;
  }
}

}  // namespace variate::sampling
