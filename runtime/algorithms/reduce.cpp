#include "variate/ir/front/control.hpp"
#include "variate/runtime/algorithms/steps.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tree.hpp"
#include "variate/runtime/algorithms/walks/knob.hpp"

namespace variate {
namespace runtime {
namespace {

TileWish wish_for(const Rows& rows, bool goes_across) {
  if (goes_across) {
    return {1, 32};
  }
  if (rows.is_cpu()) {
    return {256, 16};
  }
  // One large workgroup may spare a second launch.
  return rows.length() <= 1 << 15 && rows.count() < 128 ? TileWish{max_workgroup_size, 8, 32}
                                                        : TileWish{knob("VRTEAM", 256), knob("VRED", 32)};
}

void reduce_rows(RowCall& call, const Tensors& outputs, const Mapped& source, const Reduction& reduction,
                 std::span<const DType> accumulators) {
  const Rows whole = call.rows(source, outputs);
  const bool goes_across = whole.lie_side_by_side() && source.profile().most_copies() >= 8;
  const TileShape tile = whole.fit(wish_for(whole, goes_across));
  const u64 tiles = whole.tiles(tile);
  if (tiles == 1) {
    reduce_tiles(whole, tile, goes_across, reduction, accumulators);
    return;
  }
  const Tensors totals = call.temporaries(accumulators, tiles, goes_across);
  reduce_tiles(call.rows(source, totals), tile, goes_across, reduction, accumulators);
  reduce_rows(call, outputs, zip(totals), reduction, accumulators);
}

/// The axes of 1 at the end of an output, as NumPy's `keepdims` leaves them, count no rows.
std::size_t row_axes(const Shape& out) {
  std::size_t axes = out.size();
  while (axes > 0 && out[axes - 1] == 1) {
    --axes;
  }
  return axes;
}

AnyTensor with_row_of_one(const AnyTensor& out, std::size_t axes) {
  Shape shape = out.shape().first(axes);
  Strides strides = out.strides().first(axes);
  shape.push_back(1);
  strides.push_back(1);
  return {out.buffer(), shape, strides, out.origin()};
}

}  // namespace

void reduce_tiles(const Rows& rows, const TileShape& shape, bool goes_across, const Reduction& reduction,
                  std::span<const DType> accumulators) {
  const RowsForm form = rows.form(shape, goes_across);
  const auto trace = [&](Arguments& arguments) {
    const KernelRows kernel(arguments, rows, form);
    const Tile tile(arguments, kernel);
    const ir::Values identity = reduction.identity(accumulators);
    // Padding may or may not have brought in the identity, which shows in the sign of a zero.
    const ir::Values total = reduction.combine()(identity, reduce_tile(shape, tile.results_or(identity), reduction.combine()));
    if_(tile.is_leader(), [&] { kernel.store(tile.row_start(), cast<u64>(tile.number()), std::array{total}); });
  };
  const std::tuple key(form, reduction.id(), std::vector(accumulators.begin(), accumulators.end()));
  rows.launch(*cached_step(key, [&] { return Step::trace("reduce", rows.function(), shape.workgroup_size(), trace); }), shape);
}

}  // namespace runtime

void reduce(const Outputs& outputs, const Mapped& source, const Reduction& reduction) {
  runtime::Tensors totals = outputs.tensors();
  runtime::check_output_count("reduce", totals.size(), source, source.dtypes().size());
  runtime::RowCall call("reduce", totals, source, runtime::row_axes(totals.front().shape()), runtime::InPlace::no);
  std::vector<DType> dtypes;
  for (AnyTensor& total : totals) {
    dtypes.push_back(total.dtype());
    total = runtime::with_row_of_one(total, call.axes());
  }
  const std::vector<DType> accumulators = reduction.accumulators(source.dtypes(), dtypes);
  if (call.length() == 0) {
    map(totals, Elementwise("identity", [=] { return reduction.identity(accumulators); })());
  } else if (call.count() > 0) {
    runtime::reduce_rows(call, totals, call.without_row_functions(source), reduction, accumulators);
  }
}

}  // namespace variate
