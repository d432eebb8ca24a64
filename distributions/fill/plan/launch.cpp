#include "variate/distributions/fill/plan/launch.hpp"

#include "variate/distributions/fill/walks/ordering.hpp"
#include "variate/distributions/fill/walks/strided_walks.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/distributions/fill/walks/walk_vectors.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/parts.hpp"

namespace variate::sampling {
namespace {

/// So that a kernel can count its elements in 31 bits.
constexpr u64 largest_box = u64{1} << 30;
/// An ordering takes 12 bytes for each entry that is being sorted.
constexpr u64 entries_sorted_at_once = u64{1} << 23;

void launch_flat(const Plan& plan, const Layout& layout, const FillCall& call) {
  runtime::Argument out = call.out.argument();
  out.offset += layout.starts[out_mover] * size_of(out.dtype);
  out.size = layout.count();
  runtime::for_each_part(out, [&](const runtime::Argument& part, u64 done) {
    FillLaunch launch(plan, call, part, layout.starts[index_mover] + done);
    walk_for(*call.options.engine).launch(launch);
  });
}

void launch_box(const Plan& plan, const Layout& box, const FillCall& call) {
  Arguments& arguments = fresh_arguments();
  Operands::add_arguments(arguments, plan.signature, plan.uses, call, box);
  u64 invocations = 0;
  switch (plan.signature.pattern) {
    case Pattern::rows: invocations = launch_rows(arguments, box, plan.tuning); break;
    case Pattern::scattered:
      invocations = launch_scattered(arguments, box, plan.tuning, call);
      break;
    default: invocations = launch_vectors(arguments, box, plan.signature, plan.tuning);
  }
  call.device.launch_with(plan.kernel, invocations, arguments);
}

/// The sampler scores every entry into a scratch buffer, which is then sorted.
void launch_ordering(const Plan& plan, const Layout& box, const FillCall& call) {
  const Buffer<u64> scores = call.device.empty<u64>(box.count() * box.entries);
  Layout scoring = box;
  scoring.starts[out_mover] = 0;
  scoring.entry_steps[out_mover] = 1;
  scoring.window_start = 0;
  scoring.window_size = box.entries;
  u64 step = box.entries;
  for (std::size_t axis = box.axes.size(); axis-- > 0; step *= box.axes[axis].size) {
    scoring.axes[axis].steps[out_mover] = step;
  }
  launch_box(plan, scoring,
             {call.device, scores, call.distribution, call.key, call.keys, call.options,
              call.dimensions, call.status});
  write_ordering(scores, box, call);
}

}  // namespace

void launch(const Plan& plan, Layout& layout, const FillCall& call) {
  if (layout.count() == 0) {
    return;
  }
  const ir::DefaultFloatMode float_mode;
  if (plan.signature.pattern == Pattern::flat) {
    launch_flat(plan, layout, call);
    return;
  }
  if (plan.signature.pattern == Pattern::scattered) {
    follow_memory(layout);
  }
  if (call.distribution.family().description.sample == Sample::ordering) {
    for_each_box(layout, std::max<u64>(entries_sorted_at_once / layout.entries, 1),
                 [&](const Layout& box) { launch_ordering(plan, box, call); });
  } else {
    for_each_box(layout, largest_box, [&](const Layout& box) { launch_box(plan, box, call); });
  }
}

}  // namespace variate::sampling
