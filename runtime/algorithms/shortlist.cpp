// Cuts each row into groups. Its first k elements lie in the k groups whose own first elements come
// first, so one pass leaves two problems of about sqrt(k * length) elements.

#include <bit>

#include "variate/runtime/algorithms/steps.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tile_sort.hpp"
#include "variate/runtime/algorithms/tiles/tree.hpp"

namespace variate::runtime {
namespace {

TileShape group_for(const Rows& rows, u32 k) {
  const int size = 1 << std::min(static_cast<int>(std::bit_width(rows.length() / k)) / 2, 12);
  // A CPU's lanes should read neighbours. A GPU's invocation needs several elements to repay the
  // finding of its place.
  const int team = std::min(size, std::max(size / 16, rows.is_cpu() ? max_subgroup_width : 4));
  return rows.fit({team, size / team});
}

/// Its four more launches cost a GPU as much as a few million elements, but fewer than a radix
/// select's. It reads small groups slowly.
bool pays(const Rows& rows, const TileShape& group, u32 k) {
  const u64 longest = longest_short_row(rows);
  const bool makes_short =
      rows.length() > longest && rows.tiles(group) <= longest && u64{k} * group.size() <= longest;
  return group.size() >= (rows.is_cpu() ? 4 : max_subgroup_width) &&
         rows.length() > u64{2} * max_subgroup_width &&
         rows.length() / group.size() >= 2 * u64{k} &&
         rows.count() * rows.length() <= largest_box * 2 &&
         (makes_short || rows.count() * rows.length() >= (rows.is_cpu() ? 1 << 9 : 1 << 22));
}

void store_first_keys(const Rows& rows, const TileShape& group, bool is_descending) {
  const RowsForm form = rows.form(group);
  const auto trace = [&](Arguments& arguments) {
    const KernelRows kernel(arguments, rows, form);
    const Tile tile(arguments, kernel);
    std::vector<ir::Values> keys = tile.results();
    for (int k = 0; k < tile.elements(); ++k) {
      const AnyValue key = sort_key(keys[k][0], is_descending);
      keys[k] = {select(tile.holds(k), key, ir::all_ones(key.type().scalar))};
    }
    const ir::Values first = reduce_tile(group, keys, [](const ir::Values& a, const ir::Values& b) {
      return ir::Values{min(a[0], b[0])};
    });
    if_(tile.is_leader(),
        [&] { kernel.store(tile.row_start(), cast<u64>(tile.number()), std::array{first}); });
  };
  const auto step = cached_step(std::pair(form, is_descending), [&] {
    return Step::trace("first_keys", rows.function(), group.workgroup_size(), trace);
  });
  rows.launch(*step, group);
}

/// The last group of a row is padded with keys that come last.
void copy_groups(const Rows& rows, const Record& record, const AnyTensor& groups, u32 group_size) {
  const RowsForm form = rows.form({});
  const auto trace = [&](Arguments& arguments) {
    const KernelRows kernel(arguments, rows, form);
    const auto numbers = arguments.declare<In<u32>>("groups", extra(0));
    const auto shift = arguments.declare<Value<u32>>("shift", extra(1));
    const Divisor length(arguments, "copied",
                         [](const Launch& at) { return at.operands.outputs[0].shape().back(); });
    const Value<u32> item = cast<u32>(global_index());
    const auto [row, place] = length.divide(item);
    return_if(row >= kernel.count());
    const Value<u32> group = numbers[item >> shift];
    const Value<u64> position = cast<u64>((group << shift) + (item - (item >> shift << shift)));
    ir::Values values = kernel.element(kernel.start_of(row), min(position, kernel.length() - 1));
    values[0] = select(position < kernel.length(), values[0],
                       last_key(values[0].type().scalar, record.is_descending));
    kernel.store(kernel.start_of(row), cast<u64>(place),
                 std::array{record.written(values, position)});
  };
  const auto step = cached_step(std::pair(form, record), [&] {
    return Step::trace("copy_groups", rows.function(), radix, trace);
  });
  const std::array extras = {groups.buffer().argument(),
                             Argument::scalar<u32>(std::countr_zero(group_size))};
  rows.launch_invocations(*step, element_count(groups.shape()) * group_size, extras);
}

}  // namespace

std::optional<Tensors> shortlist(RowCall& call, const Mapped& source, const Record& record, u32 k) {
  const Rows rows = call.rows(source, {});
  const TileShape group = group_for(rows, k);
  if (!pays(rows, group, k)) {
    return std::nullopt;
  }
  const DType key = size_of(source.dtypes()[0]) == 8 ? DType::u64 : DType::u32;
  const Tensors first_keys = call.temporaries(std::array{key}, rows.tiles(group));
  store_first_keys(call.rows(source, first_keys), group, record.is_descending);

  const Tensors by_key = call.temporaries(std::array{DType::u32}, k);
  const Tensors by_number = call.temporaries(std::array{DType::u32}, k);
  select_rows(call, by_key, zip(first_keys),
              {.results = 1, .has_position = true, .skips_key = true, .is_descending = false}, k);
  sort_rows(call, by_number, zip(by_key),
            {.results = 1, .has_position = false, .skips_key = false, .is_descending = false});

  Tensors records = call.temporaries(record.dtypes(source), u64{k} * group.size());
  copy_groups(call.rows(source, records), record.whole(), by_number.front(), group.size());
  return records;
}

}  // namespace variate::runtime
