#include "variate/distributions/fill/plan/specialize.hpp"

#include <bit>

#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/params/covariance.hpp"
#include "variate/distributions/samplers/vector/choice.hpp"
#include "variate/distributions/samplers/vector/dirichlet.hpp"
#include "variate/distributions/samplers/vector/multinomial.hpp"
#include "variate/distributions/samplers/vector/multivariate_hypergeometric.hpp"
#include "variate/distributions/samplers/vector/multivariate_normal.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::sampling {
namespace {

/// Changes the pattern to `blocks`, if that is faster.
void try_blocks(Signature& signature, const Layout& layout, const Description& description,
                DType dtype, DeviceKind device, const FillOptions& options) {
  // A longer row fills a workgroup of its own.
  const u64 longest_row = device == DeviceKind::gpu ? 1024 : 128;
  const bool has_short_rows = signature.pattern == Pattern::rows && layout.axes.size() > 1 &&
                              layout.axes.back().size <= longest_row;
  const Traversal traversal = traversal_of(*options.engine);
  if ((!has_short_rows && signature.pattern != Pattern::scattered) ||
      traversal.order != Traversal::Order::tiles || layout.count() == 0 ||
      layout.count() > runtime::largest_box) {
    return;
  }
  const int asked = options.tuning.line_size;
  const int line =
      asked > 0 ? asked : traversal.block_bits / std::max(description.own_bits(dtype), 1);
  Blocks blocks{device, dtype,
                static_cast<int>(std::bit_floor<u32>(std::clamp(line, 1, max_line_size)))};
  Layout ordered = layout;
  blocks.form = blocks.plan(ordered);
  const runtime::WalkForm& form = blocks.form;
  const bool is_skewed = form.depth > 1 && form.across[index_cursor] == runtime::Stride::unit;
  if (is_skewed) {
    // Lines that start anywhere cost one more block of the engine, so long ones waste less.
    const u64 height = ordered.axes[form.rank - 2].size;
    blocks.line = static_cast<int>(std::bit_floor(
        std::min<u64>({u64{4} * blocks.line, max_line_size, std::max<u64>(height / 4, 4)})));
    blocks.form = blocks.plan(ordered);
  }
  // Tiles that mostly hang over the edges lose more than their lines gain.
  if (form.depth > 1 && form.invocations(ordered) * form.line * form.depth > 4 * layout.count()) {
    return;
  }
  if (is_skewed || (form.depth == 1 && form.along[index_cursor] == runtime::Stride::lines) ||
      (form.line == 1 && form.across[index_cursor] == runtime::Stride::lines)) {
    signature.pattern = Pattern::blocks;
    signature.rank = blocks.form.rank;
    signature.special.blocks = blocks;
    for (ParamSource& source : signature.params) {
      source.varies_in_row = false;
    }
  }
}

/// Converting an Array ahead takes a pass and a copy, which pays only if it is read many times. On
/// a GPU it also allocates, which is slower than a small fill unless later calls share the result.
bool is_better_raw(const Array& array, u64 elements, const runtime::Backend& backend) {
  const bool is_read_seldom = array.size() >= std::max<u64>(elements / 64, 16);
  if (backend.info().kind == DeviceKind::cpu) {
    return is_read_seldom;
  }
  return array.is_view() && (is_read_seldom || elements < 1 << 22) && !backend.is_recording();
}

void borrow_arrays(Signature& signature, const Layout& layout, const Distribution& distribution,
                   const runtime::Backend& backend) {
  const u64 elements = layout.count() * std::max<u64>(layout.entries, 1);
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    ParamSource& source = signature.params[k];
    if (source.kind == ParamSource::Kind::array &&
        distribution.family().description.params[k].rank < 2 &&
        is_better_raw(distribution.params()[k].array(), elements, backend)) {
      source.kind = ParamSource::Kind::borrowed;
      source.dtype = distribution.params()[k].array().dtype();
    }
  }
}

bool has_dense_entries(const Signature& signature, const Layout& layout,
                       const Description& description) {
  // A pick reads four entries at once.
  bool is_dense = description.sample == Sample::pick ? layout.entries >= 4
                                                     : layout.entry_steps[out_cursor] == 1;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    is_dense &= description.params[k].rank == 0 || !signature.moves(first_param_cursor + k) ||
                layout.entry_steps[first_param_cursor + k] == 1;
  }
  return is_dense;
}

/// A team draws some counts several times, so it pays only where samples alone leave lanes idle.
int multinomial_team(const Layout& layout, bool is_gpu) {
  if (layout.entries < 8 || layout.count() >= (is_gpu ? 1 << 15 : 16)) {
    return 0;
  }
  return is_gpu && layout.entries > 64 && layout.count() <= 2048 ? 128 : 32;
}

void divide_vectors(Signature& signature, const Layout& layout, const Distribution& distribution,
                    const runtime::Backend& backend) {
  const Family& family = distribution.family();
  const bool is_gpu = backend.info().kind == DeviceKind::gpu;
  Specialization& special = signature.special;
  special.has_dense_entries = has_dense_entries(signature, layout, family.description);
  if (const u64 staged_from = family.description.staged_from; staged_from > 0) {
    const bool is_whole = layout.window_size * layout.matrix_rows.window_size == layout.sample_size;
    if (layout.entries >= staged_from) {
      special.division = Division::stages;
    } else if (is_whole) {
      special.length = static_cast<int>(layout.entries);
    }
  } else if (&family == &family_of<Dirichlet>()) {
    special.division = Division::terms;
  } else if (&family == &family_of<Choice>()) {
    special.division = Division::selection;
  } else if (&family == &family_of<Multinomial>() ||
             &family == &family_of<MultivariateHypergeometric>()) {
    special.width = multinomial_team(layout, is_gpu);
    signature.has_team = special.width > 0;
  } else if (&family == &family_of<MultivariateNormal>() && layout.entries > 8 &&
             distribution.params()[1].array().size() == layout.entries * layout.entries) {
    special.division = Division::product;
    special.width = static_cast<int>(FactorTiles(layout.entries).width);
    special.has_few_samples = layout.count() < (is_gpu ? 128 : 4);
    signature.has_team = false;
  } else if (const runtime::Abilities abilities = backend.abilities();
             family.description.sample == Sample::pick && signature.has_team &&
             abilities.can_wait && crew_size(layout, abilities.multiprocessors) > 1) {
    special.division = Division::crews;
    special.multiprocessors = abilities.multiprocessors;
  }
}

}  // namespace

u32 crew_size(const Layout& layout, int multiprocessors) {
  constexpr u64 workgroups_each = 4;
  if (layout.entries > longest_crew_row) {
    return 1;
  }
  // A crew's workgroups wait for each other, so all must fit on the device with room to spare.
  const u64 most = std::min<u64>({static_cast<u64>(multiprocessors) / 2, largest_crew,
                                  layout.entries / (u64{8} * crew_workgroup_size)});
  const u64 wanted = workgroups_each * multiprocessors / std::max<u64>(layout.count(), 1);
  return std::max<u64>(std::min(wanted, most), 1);
}

void specialize(Signature& signature, const Layout& layout, const Distribution& distribution,
                DType dtype, const runtime::Backend& backend, const FillOptions& options) {
  const DeviceKind device = backend.info().kind;
  const bool has_own_tuning = options.tuning != Tuning{};
  borrow_arrays(signature, layout, distribution, backend);
  if (signature.pattern == Pattern::vectors) {
    divide_vectors(signature, layout, distribution, backend);
    return;
  }
  try_blocks(signature, layout, distribution.family().description, dtype, device, options);
  signature.special.is_elastic =
      device == DeviceKind::gpu && !has_own_tuning &&
      traversal_of(*options.engine).order == Traversal::Order::tiles &&
      (signature.pattern == Pattern::flat || signature.pattern == Pattern::rows);
  // A copy takes 30 KiB at most, and only a large fill repays it.
  signature.special.stages_table =
      signature.special.is_elastic && backend.abilities().stores_lines &&
      backend.abilities().shared_bytes >= 32 << 10 && layout.count() > 0 &&
      layout.axes.back().size >= 1 << 16 && layout.count() >= 1 << 24 &&
      std::ranges::any_of(distribution.params(), &Param::is_law);
  signature.special.prefers_one_line =
      signature.special.is_elastic && !backend.abilities().stores_lines;
}

}  // namespace variate::sampling
