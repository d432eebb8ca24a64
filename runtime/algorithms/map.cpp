#include "variate/runtime/algorithms/steps.hpp"
#include "variate/runtime/algorithms/walks/box_walk.hpp"

namespace variate {
namespace runtime {
namespace {

/// Where lines start at multiples of their size, it is written so that a compiler sees that. The
/// draws of neighbouring elements can then share a block of words.
Value<u64> index_of(const BoxWalk& walk, const WalkForm& form, const Block& block, int element) {
  if (form.along[index_cursor] != Stride::lines || block.line == 1 || !block.each.empty()) {
    return walk.offset(block, index_cursor, element);
  }
  const u64 place = element % block.line;
  const Value<u64> first = walk.offset(block, index_cursor, element - static_cast<int>(place));
  return (first & ~static_cast<u64>(block.line - 1)) | place;
}

void trace_map(Arguments& arguments, const Operands& operands, const WalkForm& form) {
  const KernelOperands tensors(arguments, operands);
  const BoxWalk walk(arguments, form, tensors.names());
  walk.visit([&](std::span<const Block> blocks) {
    // An output may be an input, so no compiler could move a load above a store.
    std::vector<std::vector<ir::Values>> loaded;
    for (const Block& block : blocks) {
      std::vector<ir::Values>& elements = loaded.emplace_back(block.size());
      for (const KernelOperands::Tensor& input : tensors.inputs()) {
        const ir::Values values = walk.load(input.array, block, input.cursor);
        for (int k = 0; k < block.size(); ++k) {
          elements[k].push_back(values[k]);
        }
      }
    }
    for (std::size_t turn = 0; turn < blocks.size(); ++turn) {
      const Block& block = blocks[turn];
      std::vector<ir::Values> columns(tensors.outputs().size());
      for (int k = 0; k < block.size(); ++k) {
        const auto index = [&] { return index_of(walk, form, block, k); };
        const ir::Values results = tensors.evaluate(loaded[turn][k], index).results;
        for (std::size_t out = 0; out < columns.size(); ++out) {
          columns[out].push_back(cast(tensors.outputs()[out].array.dtype(), results[out]));
        }
      }
      for (std::size_t out = 0; out < columns.size(); ++out) {
        walk.store(tensors.outputs()[out].array, block, tensors.outputs()[out].cursor,
                   columns[out]);
      }
    }
  });
}

/// Calls `visit` with the step, the launch and the invocations of each part of a map.
template <class Visit>
void for_each_launch(const Operands& operands, DeviceKind kind, const Visit& visit) {
  const Shape& shape = operands.outputs[0].shape();
  Box whole = operands.box(shape, shape.size());
  merge_axes(whole);
  if (whole.count() == 0) {
    return;
  }
  const std::vector<CursorInfo> cursors = operands.cursors();
  const Profile& profile = operands.source.profile();
  const WalkNeeds needs{.device = kind,
                        .cursors = cursors,
                        .most_elements = profile.most_copies(),
                        .has_prelude = profile.uses_index && !profile.is_cheap()};
  const auto launch = [&](Box& box) {
    const WalkForm form = plan_walk(box, needs);
    const auto step = cached_step(std::pair(operands.form(), form), [&] {
      return Step::trace("map", operands.source.function(), form.workgroup_size,
                         [&](Arguments& arguments) { trace_map(arguments, operands, form); });
    });
    visit(*step, Launch{operands, box, box}, form.invocations(box));
  };
  if (whole.count() <= largest_box) {
    launch(whole);
  } else {
    for_each_box(whole, largest_box, [&](Box part) { launch(part); });
  }
}

/// Checks a map, and returns its device.
Device check_map(const Tensors& outputs, const Mapped& source) {
  check_output_count("map", outputs.size(), source, source.dtypes().size());
  Device device = outputs.front().buffer().device();
  check_operands("map", {source, outputs, device}, InPlace::yes);
  if (source.shape() != outputs.front().shape()) {
    source.over(outputs.front().shape());
  }
  return device;
}

}  // namespace
}  // namespace runtime

void map(const Outputs& outputs, const Mapped& source) {
  const Device device = runtime::check_map(outputs.tensors(), source);
  if (source.profile().uses_row) {
    runtime::map_rows(outputs.tensors(), source.over(outputs.tensors().front().shape()), device);
    return;
  }
  runtime::for_each_launch({source, outputs.tensors(), device}, device.info().kind,
                           [](const runtime::Step& step, const runtime::Launch& at,
                              u64 invocations) { step.launch(at, invocations); });
}

Kernel map_kernel(const Outputs& outputs, const Mapped& source, std::optional<DeviceKind> kind) {
  const Device device = runtime::check_map(outputs.tensors(), source);
  const Shape& shape = outputs.tensors().front().shape();
  std::optional<Kernel> kernel;
  if (!source.profile().uses_row) {
    runtime::for_each_launch({source, outputs.tensors(), device}, kind.value_or(device.info().kind),
                             [&](const runtime::Step& step, auto&&...) { kernel = step.kernel; });
  } else if (!shape.empty() && element_count(shape) > 0) {
    const Mapped whole = source.over(shape);
    runtime::TileShape tile;
    if (const auto step =
            runtime::row_map_step({whole, outputs.tensors(), device, shape.size() - 1}, tile)) {
      kernel = step->kernel;
    }
  }
  if (!kernel) {
    throw InputError(
        "this map is not one kernel, since it is empty or has long rows; to read its kernels, set "
        "VARIATE_DUMP");
  }
  return *kernel;
}

}  // namespace variate
