// A radix sort from the lowest digit up. A short row is sorted in shared memory. A long one takes a
// pass for each digit, which counts the digits of each tile, scans the counts, and scatters the
// tiles.

#include <bit>

#include <fmt/core.h>

#include "variate/runtime/algorithms/steps.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tile_sort.hpp"

namespace variate {
namespace runtime {
namespace {

using Words = TileSort::Words;

u64 kept_of(const Launch& at) {
  return at.operands.outputs[0].shape().back();
}

/// A tile holds whole rows, each padded to `room` slots with keys that come last.
void trace_short_rows(Arguments& arguments, const Rows& call, const RowsForm& form,
                      const Record& record, u32 room) {
  const KernelRows rows(arguments, call, form);
  const Value<u32> kept = arguments.scalar<u32>("kept", &kept_of);
  const Value<u32> length = cast<u32>(rows.length());
  const u32 rows_in_tile = form.tile.size() / room;
  const TileSort sort(form.tile.turns);
  const auto row_of = [&](int turn) {
    return rows_in_tile == 1 ? workgroup_index()
                             : workgroup_index() * rows_in_tile + sort.position(turn) / room;
  };
  const auto start_of = [&](int turn) {
    return rows.start_of(min(row_of(turn), rows.count() - 1));
  };

  std::vector<ir::Values> elements(form.tile.turns);
  ir::Values keys(form.tile.turns);
  for (int turn = 0; turn < form.tile.turns; ++turn) {
    const Value<u32> place = sort.position(turn) % room;
    elements[turn] = rows.element(start_of(turn), cast<u64>(min(place, length - 1)));
    elements[turn].resize(record.results);
    const AnyValue key = sort_key(elements[turn][0], record.is_descending);
    keys[turn] = select(place < length, key, ir::all_ones(key.type().scalar));
  }
  const Words sources = sort.order(keys, size_of(elements[0][0].type().scalar), room);
  const std::vector<ir::Values> sorted = sort.gather(elements, sources);
  for (int turn = 0; turn < form.tile.turns; ++turn) {
    const Value<u32> place = sort.position(turn) % room;
    const ir::Values values = record.written(sorted[turn], cast<u64>(sources[turn] % room));
    if_(place < kept && row_of(turn) < rows.count(),
        [&] { rows.store(start_of(turn), cast<u64>(place), std::array{values}); });
  }
}

/// A subgroup holds a row, and each lane counts the keys that come before its own.
void trace_tiny_rows(Arguments& arguments, const Rows& call, const RowsForm& form,
                     const Record& record, u32 room) {
  const KernelRows rows(arguments, call, form);
  const Value<u32> kept = arguments.scalar<u32>("kept", &kept_of);
  const Subgroup subgroup(static_cast<int>(room));
  const Value<u32> place = subgroup.lane();
  const Value<u64> row = global_index() / room;
  const Place start = rows.start_of(cast<u32>(min(row, cast<u64>(rows.count() - 1))));
  const Value<bool> is_real = cast<u64>(place) < rows.length();
  const ir::Values values = rows.element(start, select(is_real, cast<u64>(place), 0));
  const AnyValue real_key = sort_key(values[0], record.is_descending);
  const AnyValue key = select(is_real, real_key, ir::all_ones(real_key.type().scalar));
  Var<u32> rank(0, "rank");
  for_<u32>(0, cast<u32>(rows.length()), [&](Value<u32> lane) {
    const AnyValue other = subgroup.shuffle(key, lane);
    rank += cast<u32>(select(lane < place, other <= key, other < key));
  });
  if_(is_real && rank < kept && row < cast<u64>(rows.count()), [&] {
    rows.store(start, cast<u64>(rank), std::array{record.written(values, cast<u64>(place))});
  });
}

void sort_short_rows(const Rows& rows, const Record& record) {
  const auto room = static_cast<u32>(std::bit_ceil(rows.length()));
  const u32 usual = std::min<u32>(4, longest_short_row(rows) / radix);
  const bool is_tiny = room <= max_subgroup_width;
  const bool is_large = !is_tiny && rows.count() * room >= 1 << 18;
  const TileShape tile{radix, static_cast<int>(std::max(room / radix, is_large ? usual : 1))};
  const RowsForm form = rows.form(tile);
  const auto step = cached_step(std::tuple(form, record, room), [&] {
    return Step::trace("sort", rows.function(), radix, [&](Arguments& arguments) {
      (is_tiny ? trace_tiny_rows : trace_short_rows)(arguments, rows, form, record, room);
    });
  });
  rows.launch_invocations(*step, ((rows.count() * room - 1) / tile.size() + 1) * radix);
}

/// The counts of a row lie digit by digit, so their scan says where each tile's digits go.
Value<u64> counter_of(const Tile& tile) {
  return (cast<u64>(tile.row()) * radix + cast<u64>(local_index())) * cast<u64>(tile.tiles()) +
         cast<u64>(tile.number());
}

Words digits_of(const std::vector<ir::Values>& elements, bool is_descending, Value<u32> shift) {
  Words digits(elements.size());
  std::ranges::transform(elements, digits.begin(), [&](const ir::Values& values) {
    const AnyValue key = sort_key(values[0], is_descending);
    return cast<u32>(key >> cast(key.type().scalar, shift)) % radix;
  });
  return digits;
}

void count_in_tiles(const Rows& rows, int elements, bool is_descending,
                    std::span<const Argument> extras) {
  const int line = rows.line(elements);
  const RowsForm form = rows.form({radix, elements / line, line});
  const auto trace = [&](Arguments& arguments) {
    const KernelRows kernel(arguments, rows, form);
    const Tile tile(arguments, kernel);
    const auto shift = arguments.declare<Value<u32>>("shift", extra(0));
    const auto counts = arguments.declare<Out<u32>>("counts", extra(1));
    const Value<u32> count = count_digits(digits_of(tile.results(), is_descending, shift),
                                          [&](int k) { return tile.holds(k); });
    counts[counter_of(tile)] = count;
  };
  const auto step = cached_step(std::pair(form, is_descending), [&] {
    return Step::trace("count", rows.function(), radix, trace);
  });
  rows.launch(*step, form.tile, extras);
}

void trace_scatter(Arguments& arguments, const Rows& call, const RowsForm& form,
                   const Record& record) {
  const KernelRows rows(arguments, call, form);
  const Tile tile(arguments, rows);
  const auto shift = arguments.declare<Value<u32>>("shift", extra(0));
  const auto starts = arguments.declare<In<u32>>("starts", extra(1));
  const Value<u32> start_in_row = starts[counter_of(tile)];
  std::vector<ir::Values> elements = tile.results();
  Words digits = digits_of(elements, record.is_descending, shift);
  for (int turn = 0; turn < tile.elements(); ++turn) {
    digits[turn] = select(tile.holds(turn), digits[turn], radix - 1);
    elements[turn] = record.whole().written(elements[turn], tile.position(turn));
  }
  const TileSort sort(tile.elements());
  const Shared<u32> moves("moves", radix);
  const TileSort::Ranking ranking = sort.rank(digits);
  moves[local_index()] = start_in_row - ranking.start;
  const std::vector<ir::Values> sorted = sort.scatter(elements, ranking.ranks);
  digits = digits_of(sorted, record.is_descending, shift);
  tile.for_each_held(1, [&](int turn, int /*count*/) {
    const Value<u32> target = moves[digits[turn]] + sort.position(turn);
    rows.store(tile.row_start(), cast<u64>(target),
               std::array{record.once_stored().written(sorted[turn], 0)});
  });
}

/// `counters` has a tensor for the counts, and one for their scan.
void sort_by_digit(RowCall& call, const Tensors& outputs, const Mapped& source,
                   const Record& record, u32 shift, const Tensors& counters) {
  const Rows rows = call.rows(source, outputs);
  const TileShape tile{radix, static_cast<int>(longest_short_row(rows) / radix)};
  const std::span<const AnyTensor> counts = std::span(counters).first(1);
  count_in_tiles(call.rows(source, {}), tile.turns, record.is_descending,
                 std::array{Argument::scalar(shift), counts[0].buffer().argument()});
  scan_rows(call, {counters[1]}, zip(counts), {.exclusive = true});
  const RowsForm form = rows.form(tile);
  const auto step = cached_step(std::pair(form, record), [&] {
    return Step::trace("scatter", rows.function(), radix,
                       [&](Arguments& arguments) { trace_scatter(arguments, rows, form, record); });
  });
  rows.launch(*step, tile, std::array{Argument::scalar(shift), counters[1].buffer().argument()});
}

}  // namespace

std::vector<DType> Record::dtypes(const Mapped& source) const {
  std::vector<DType> all = source.dtypes();
  all.resize(results);
  all.resize(results + (has_position ? 1 : 0), DType::u32);
  return all;
}

ir::Values Record::written(const ir::Values& values, Value<u64> position) const {
  const std::span taken = std::span(values).first(results).subspan(skips_key ? 1 : 0);
  ir::Values all(taken.begin(), taken.end());
  if (has_position) {
    all.push_back(cast<u32>(position).any());
  }
  return all;
}

Value<u32> count_digits(const Words& digits, const std::function<Value<bool>(int)>& counts) {
  const Shared<u32> histogram("histogram", radix);
  histogram[local_index()] = 0;
  barrier();
  for (int k = 0; k < std::ssize(digits); ++k) {
    if_(counts(k), [&] { histogram[digits[k]].atomic(Atomic::add, 1); });
  }
  barrier();
  return histogram[local_index()];
}

u64 longest_short_row(const Rows& rows) {
  return u64{radix} * most_sort_turns(rows.abilities());
}

void sort_rows(RowCall& call, const Tensors& outputs, const Mapped& source, const Record& record) {
  const Rows rows = call.rows(source, outputs);
  if (rows.length() <= longest_short_row(rows)) {
    sort_short_rows(rows, record);
    return;
  }
  // A key of one digit has a second pass too, so that none reads and writes the same memory.
  const int passes = std::max(size_of(source.dtypes()[0]), 2);
  const u64 tiles = (rows.length() - 1) / longest_short_row(rows) + 1;
  const Tensors counters = call.temporaries(std::array{DType::u32, DType::u32}, radix * tiles);
  Tensors stored = call.temporaries(record.dtypes(source), rows.length());
  Tensors spare = passes > 2 ? call.temporaries(record.dtypes(source), rows.length()) : Tensors();
  sort_by_digit(call, stored, source, record.whole(), 0, counters);
  for (int pass = 1; pass < passes - 1; ++pass) {
    sort_by_digit(call, spare, zip(stored), record.once_stored().whole(), 8 * pass, counters);
    std::swap(stored, spare);
  }
  sort_by_digit(call, outputs, zip(stored), record.once_stored(), 8 * (passes - 1), counters);
}

Record prepare_sort(std::string_view algorithm, Tensors& outputs, const Mapped& source,
                    const std::optional<AnyTensor>& positions, bool is_descending) {
  check_output_count(algorithm, outputs.size(), source, positions ? 0 : 1);
  const Record record{std::max<std::size_t>(outputs.size(), 1), positions.has_value(),
                      outputs.empty(), is_descending};
  if (positions) {
    outputs.push_back(*positions);
  }
  return record;
}

void check_positions(std::string_view algorithm, const std::optional<AnyTensor>& positions,
                     u64 length) {
  if (length > largest_box * 2 - 1) {
    throw InputError(
        fmt::format("{}: a row has {} elements, and 2^31 - 1 is the limit; work in smaller parts",
                    algorithm, length));
  }
  if (positions && (!is_integer(positions->dtype()) ||
                    (length > 0 && length - 1 > ir::largest(positions->dtype())))) {
    throw InputError(fmt::format("{}: {} cannot hold the positions in a row of {}; use {}",
                                 algorithm, dtype_text(positions->dtype()), length,
                                 dtype_text(DType::i32)));
  }
}

}  // namespace runtime

void sort(const Outputs& outputs, const Mapped& source, const SortOptions& options) {
  runtime::Tensors tensors = outputs.tensors();
  const runtime::Record record =
      runtime::prepare_sort("sort", tensors, source, options.positions, options.descending);
  runtime::RowCall call("sort", tensors, source, runtime::row_axes_of("sort", tensors),
                        runtime::InPlace::yes);
  runtime::check_whole_rows("sort", tensors, call);
  runtime::check_positions("sort", options.positions, call.length());
  if (call.count() > 0 && call.length() > 0) {
    runtime::sort_rows(call, tensors, call.cheap(source), record);
  }
}

}  // namespace variate
