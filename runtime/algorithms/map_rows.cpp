// A map whose function combines values over its row, as a softmax does.

#include "variate/runtime/algorithms/steps.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tree.hpp"

namespace variate::runtime {
namespace {

/// The row stays in registers. Each stage traces the body again, and the builder merges what it
/// has computed before.
void trace_row_map(Arguments& arguments, const Rows& call, const RowsForm& form) {
  const KernelRows rows(arguments, call, form);
  const Tile tile(arguments, rows);
  const std::vector<KernelOperands::Tensor>& inputs = rows.operands().inputs();
  ir::Values unread(inputs.size());
  std::ranges::transform(inputs, unread.begin(), [](const auto& input) {
    return ir::constant(input.array.dtype(), 0, {});
  });
  std::vector<ir::Values> loaded(tile.elements(), unread);
  std::vector<bool> is_loaded(inputs.size());
  RowKnowledge row{rows.length()};

  for (const Profile::Stage& stage : call.operands().source.profile().stages) {
    // What only a later stage reads would take up registers until then.
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (stage.reads_input[inputs[k].input] && !is_loaded[k]) {
        const ir::Values values = tile.load(k);
        for (int element = 0; element < tile.elements(); ++element) {
          loaded[element][k] = values[element];
        }
        is_loaded[k] = true;
      }
    }
    const ir::Values identity =
        stage.reduction ? stage.reduction->identity(stage.results) : ir::Values();
    std::vector<ir::Values> results(tile.elements());
    for (int element = 0; element < tile.elements(); ++element) {
      const Evaluation done =
          rows.evaluate(tile.row_start(), tile.position(element), loaded[element],
                        [&]() -> const RowKnowledge& { return row; });
      results[element] = done.request
                             ? ir::choose(tile.holds(element), done.request->values, identity)
                             : done.results;
    }
    if (stage.reduction) {
      const ir::Combine& combine = stage.reduction->combine();
      row.totals.push_back(combine(identity, reduce_tile(tile.shape(), results, combine)));
    } else {
      tile.store(results);
    }
  }
}

/// Each stage is a `reduce` of its own, whose totals the later ones read.
void map_long_rows(const Tensors& outputs, const Mapped& source) {
  RowCall call("map", outputs, source, source.shape().size() - 1, InPlace::yes);
  std::vector<MapInput> inputs(source.inputs().begin(), source.inputs().end());
  inputs.emplace_back(call.length());
  for (const Profile::Stage& stage : source.profile().stages) {
    const Mapped alone = source.with(*stage.alone, inputs);
    if (stage.reduction) {
      const Tensors totals = call.temporaries(stage.results, 1);
      reduce(totals, alone, *stage.reduction);
      inputs.insert(inputs.end(), totals.begin(), totals.end());
    } else {
      map(outputs, alone);
    }
  }
}

}  // namespace

std::shared_ptr<const Step> row_map_step(const Rows& rows, TileShape& tile) {
  // With few rows, more invocations for each finish sooner.
  const bool is_small = !rows.is_cpu() && rows.count() * rows.length() <= u64{1} << 18;
  tile = rows.fit({max_workgroup_size, is_small ? 4 : 16, 32});
  if (rows.tiles(tile) > 1) {
    return nullptr;
  }
  const RowsForm form = rows.form(tile);
  return cached_step(form, [&] {
    return Step::trace("map", rows.function(), form.tile.workgroup_size(),
                       [&](Arguments& arguments) { trace_row_map(arguments, rows, form); });
  });
}

void map_rows(const Tensors& outputs, const Mapped& source, const Device& device) {
  const Shape& shape = source.shape();
  const std::optional<Shard>& shard = source.shard();
  if (shape.empty() ||
      (shard && shard->shape.size() == shape.size() && shard->shape.back() != shape.back())) {
    throw InputError("map: " + source.function().name() +
                     " combines values over the last axis, so the output "
                     "must hold all of that axis; divide the array along another");
  }
  if (element_count(shape) == 0) {
    return;
  }
  const Rows rows(source, outputs, device, shape.size() - 1);
  TileShape tile;
  if (const auto step = row_map_step(rows, tile)) {
    rows.launch(*step, tile);
  } else {
    map_long_rows(outputs, source);
  }
}

}  // namespace variate::runtime
