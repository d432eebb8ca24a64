#include "variate/distributions/fill/walks/walk_vectors.hpp"

#include <bit>

#include <fmt/core.h>

#include "variate/distributions/fill/plan/specialize.hpp"
#include "variate/distributions/fill/walks/sort_entries.hpp"

namespace variate::sampling {
namespace {

/// The order of a float sum depends on the team's size, so changing this would change values.
constexpr int team_for_sums = 64;

void fill_row(const KernelRow& row) {
  row.fill();
}

Plan plan_selection(const VectorFill& fill) {
  Plan plan = fill.empty_plan();
  VectorKernel::add_step(plan, fill, 256, [](const VectorKernel& kernel) {
    return kernel.for_each_entry([](u32 entries) { return entries; }, fill_row);
  });
  select_entries(plan, fill.dtype);
  return plan;
}

Plan plan_teams(const VectorFill& fill, const std::string& label) {
  Plan plan = fill.empty_plan();
  const auto trace = [](const VectorKernel& kernel) { return kernel.for_each_sample(fill_row); };
  VectorKernel::add_step(plan, fill, fill.tuning.workgroup_size, trace, "", label);
  if (fill.signature.special.division == Division::crews) {
    plan.scratch = {Crew::board(fill.signature.special.multiprocessors)};
  }
  if (fill.description().sample == Sample::ordering) {
    sort_entries(plan, fill.dtype, fill.distribution.family().is_built_in);
  }
  return plan;
}

}  // namespace

Tuning complete_vectors(Tuning asked, const Signature& signature, const Distribution& distribution,
                        DeviceKind device) {
  const int usual = device == DeviceKind::gpu ? (signature.has_team ? 256 : 128) : 32;
  int size = complete_tuning(asked, {1, 1, 1, usual}).workgroup_size;
  if (signature.special.division == Division::crews) {
    size = crew_workgroup_size;
  } else if (is_filtered(signature, distribution)) {
    size = static_cast<int>(std::bit_floor<u32>(std::clamp(size, 32, 256)));
  } else if (signature.has_team && has_fixed_team(distribution.family().description)) {
    size = signature.special.width > 0 ? signature.special.width : team_for_sums;
  }
  return {1, 1, 1, size};
}

Plan plan_vectors(const VectorFill& fill, const std::string& label) {
  if (!fill.engine.has_random_access()) {
    throw InputError(fmt::format("{} cannot feed {}, whose samples are vectors; use another engine",
                                 fill.engine.name, fill.description().name));
  }
  switch (fill.signature.special.division) {
    case Division::terms: return plan_terms(fill);
    case Division::product: return plan_product(fill);
    case Division::selection: return plan_selection(fill);
    case Division::stages: return plan_stages(fill);
    case Division::samples:
    case Division::crews: break;
  }
  return plan_teams(fill, label);
}

}  // namespace variate::sampling
