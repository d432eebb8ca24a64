#include "variate/distributions/fill/walks/walk.hpp"

namespace variate::sampling {
namespace {

/// The walk chooses all but the line size itself, so this only checks the request.
Tuning complete(Tuning asked, const LineSampler& /*sampler*/, DeviceKind /*device*/) {
  return complete_tuning(asked, {1, 1, 1, 1});
}

/// A block is one line of indices, along either of its axes.
void fill_block(const Skeleton& skeleton, const runtime::BoxWalk& walk,
                const runtime::Block& block) {
  const Skeleton::Loaded loaded =
      skeleton.load_with([&](const AnyArray& array, std::size_t cursor) {
        const ir::Values values = walk.load(array, block, cursor);
        return walk.is_fixed(block, cursor) ? values.front() : make_line(values);
      });
  LinePlace line{.index = (block.first[index_cursor] / block.size()).named("line"),
                 .size = block.size()};
  if (block.depth > 1 && walk.form().across[index_cursor] != runtime::Stride::lines) {
    line.skewed_first = block.first[index_cursor];
  }
  const Sampled sampled = skeleton.sampler().sample(
      skeleton.key(block.first), line,
      [&](Value<u32> element) { return skeleton.inputs_of(loaded, element); });
  walk.store(skeleton.out(), block, out_cursor, ir::elements_of(sampled.line));
  skeleton.report(sampled.problems);
}

Schedule trace(const Skeleton& skeleton) {
  const runtime::WalkForm form = skeleton.signature().special.blocks->form;
  const runtime::BoxWalk walk(skeleton.arguments(), form,
                              cursor_names(skeleton.signature(), skeleton.sampler().description()));
  walk.visit([&](std::span<const runtime::Block> blocks) {
    for (const runtime::Block& block : blocks) {
      fill_block(skeleton, walk, block);
    }
  });
  return {[form](const Launch& at) { return form.invocations(at.box); }};
}

}  // namespace

const Walk block_walk = {complete, trace};

}  // namespace variate::sampling
