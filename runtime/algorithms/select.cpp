// A radix select from the highest digit down. It finds the k-th key, gathers what comes no later,
// and sorts only that.

#include <fmt/core.h>

#include "variate/runtime/algorithms/steps.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tile_sort.hpp"
#include "variate/runtime/algorithms/tiles/tree.hpp"

namespace variate {
namespace runtime {
namespace {

// The state of a row is a count for each digit, the two words of the k-th key as far as it is
// known, and how many keys surely come before that.
constexpr u32 key_word = radix;
constexpr u32 before_word = radix + 2;
constexpr u32 state_words = radix + 3;

template <class State>
AnyValue kth_key(const State& state, Value<u32> row, DType dtype) {
  const Value<u64> first = cast<u64>(row) * state_words + key_word;
  const Value<u32> low = state[first];
  const Value<u32> high = state[first + 1];
  return ir::from_words(dtype, std::array{low, high});
}

/// Counts the next digit of the keys that have the digits found so far.
void trace_histogram(Arguments& arguments, const KernelRows& rows, bool is_descending) {
  const Tile tile(arguments, rows);
  const auto state = arguments.declare<InOut<u32>>("state", extra(0));
  const auto shift = arguments.declare<Value<u32>>("shift", extra(1));
  std::vector<Value<u32>> digits;
  std::vector<Value<bool>> are_candidates;
  std::optional<AnyValue> found;
  for (const ir::Values& values : tile.results()) {
    const AnyValue key = sort_key(values[0], is_descending);
    const AnyValue places = cast(key.type().scalar, shift);
    if (!found) {
      found = kth_key(state, tile.row(), key.type().scalar) >> places;
    }
    const AnyValue rest = (key >> places) ^ *found;
    digits.push_back(cast<u32>(rest));
    are_candidates.emplace_back(rest < radix);
  }
  const Value<u32> count =
      count_digits(digits, [&](int k) { return are_candidates[k] && tile.holds(k); });
  if_(count != 0, [&] {
    state[cast<u64>(tile.row()) * state_words + cast<u64>(local_index())].atomic(Atomic::add,
                                                                                 count);
  });
}

/// Finds the digit in which the k-th key lies, and clears the counts for the next pass.
void pick_digit(InOut<u32> state, Value<u32> shift, Value<u32> k) {
  const Value<u64> first = cast<u64>(workgroup_index()) * state_words;
  const Value<u32> digit = local_index();
  const Value<u32> count = state[first + cast<u64>(digit)];
  const Value<u32> earlier = state[first + before_word];
  const Value<u32> before = earlier + sum_before(count);
  state[first + cast<u64>(digit)] = 0;
  if_(before < k && k <= before + count, [&] {
    state[first + key_word + cast<u64>(shift / 32)] |= digit << shift;
    state[first + before_word] = before;
  });
}

/// An element counts 1 if it comes before the k-th key, and this if it equals it.
constexpr u32 one_equal = 1 << 16;

std::vector<ir::Values> marks_of(const Tile& tile, const std::vector<ir::Values>& elements,
                                 In<u32> state, bool is_descending) {
  std::vector<ir::Values> marks(elements.size());
  std::optional<AnyValue> kth;
  for (int k = 0; k < tile.elements(); ++k) {
    const AnyValue key = sort_key(elements[k][0], is_descending);
    if (!kth) {
      kth = kth_key(state, tile.row(), key.type().scalar);
    }
    const Value<u32> mark = select(Value<bool>(key == *kth), one_equal, cast<u32>(key < *kth));
    marks[k] = {select(tile.holds(k), mark, 0).any()};
  }
  return marks;
}

void trace_tally(Arguments& arguments, const KernelRows& rows, bool is_descending) {
  const Tile tile(arguments, rows);
  const auto state = arguments.declare<In<u32>>("state", extra(0));
  const AnyValue total =
      reduce_tile(tile.shape(), marks_of(tile, tile.results(), state, is_descending),
                  Reduction::sum().combine())[0];
  if_(tile.is_leader(), [&] {
    rows.store(tile.row_start(), cast<u64>(tile.number()),
               std::array{ir::Values{total % one_equal, total / one_equal}});
  });
}

/// The chosen elements keep their order, so the stable sort puts the earliest of equal keys first.
void trace_gather(Arguments& arguments, const KernelRows& rows, const Record& record) {
  const Tile tile(arguments, rows);
  const auto state = arguments.declare<In<u32>>("state", extra(0));
  const auto k = arguments.declare<Value<u32>>("k", extra(1));
  const auto of_tile = [&](const char* name, std::size_t number) {
    return arguments.declare<In<u32>>(name, extra(number))[tile.item()];
  };
  const Value<u32> own_less = of_tile("less", 2);
  const Value<u32> own_equal = of_tile("equal", 3);
  const Value<u32> less_before = of_tile("less_before", 4);
  const Value<u32> equal_before = of_tile("equal_before", 5);
  const Value<u32> equal_wanted = k - state[cast<u64>(tile.row()) * state_words + before_word];
  return_if(own_less == 0 && (own_equal == 0 || equal_before >= equal_wanted));

  const std::vector<ir::Values> elements = tile.results();
  const std::vector<ir::Values> marks = marks_of(tile, elements, state, record.is_descending);
  const std::vector<ir::Values> before =
      TileScan(tile.shape(), marks, Reduction::sum().combine()).prefixes({Value<u32>(0).any()});
  for (int element = 0; element < tile.elements(); ++element) {
    const Value<u32> mark(marks[element][0]);
    const Value<u32> in_tile(before[element][0]);
    const Value<u32> equals = equal_before + in_tile / one_equal;
    if_(mark == 1 || (mark == one_equal && equals < equal_wanted), [&] {
      const Value<u32> target = less_before + in_tile % one_equal + min(equals, equal_wanted);
      rows.store(tile.row_start(), cast<u64>(target),
                 std::array{record.written(elements[element], tile.position(element))});
    });
  }
}

/// Launches one of the three kernels above on each tile.
template <class Detail>
void launch_on_tiles(const char* name, void (*trace)(Arguments&, const KernelRows&, Detail),
                     const Rows& rows, const TileShape& tile, std::decay_t<Detail> detail,
                     std::span<const Argument> extras) {
  const RowsForm form = rows.form(tile);
  const auto step = cached_step(std::tuple(std::string_view(name), form, detail), [&] {
    return Step::trace(name, rows.function(), radix, [&](Arguments& arguments) {
      trace(arguments, KernelRows(arguments, rows, form), detail);
    });
  });
  rows.launch(*step, tile, extras);
}

/// The k first elements of each row, in the order in which they lie there.
Tensors gather_first(RowCall& call, const Mapped& source, const Record& record, u32 k) {
  static const auto& pick = *new Kernel({"pick_digit", {"state", "shift", "k"}, radix}, pick_digit);
  const Rows rows = call.rows(source, {});
  const int line = rows.line(16);
  const TileShape tile{radix, 16 / line, line};
  const Buffer<u32> state(call.scratch().take(DType::u32, call.count() * state_words));
  state.fill(0);
  for (u32 shift = 8 * size_of(source.dtypes()[0]); shift > 0;) {
    shift -= 8;
    launch_on_tiles("histogram", trace_histogram, rows, tile, record.is_descending,
                    std::array{state.argument(), Argument::scalar(shift)});
    call.device().launch(pick, call.count() * radix, state, shift, k);
  }
  const std::array two_counts = {DType::u32, DType::u32};
  const Tensors own = call.temporaries(two_counts, rows.tiles(tile));
  const Tensors before = call.temporaries(two_counts, rows.tiles(tile));
  launch_on_tiles("tally", trace_tally, call.rows(source, own), tile, record.is_descending,
                  std::array{state.argument()});
  scan_rows(call, before, zip(own), {.exclusive = true});

  Tensors chosen = call.temporaries(record.dtypes(source), k);
  launch_on_tiles("gather", trace_gather, call.rows(source, chosen), tile, record.whole(),
                  std::array{state.argument(), Argument::scalar(k), own[0].buffer().argument(),
                             own[1].buffer().argument(), before[0].buffer().argument(),
                             before[1].buffer().argument()});
  return chosen;
}

}  // namespace

void select_rows(RowCall& call, const Tensors& outputs, const Mapped& source, const Record& record,
                 u32 k) {
  const Rows rows = call.rows(source, {});
  if (const std::optional<Tensors> fewer = shortlist(call, source, record, k)) {
    select_rows(call, outputs, zip(*fewer), record.once_stored(), k);
  } else if (k == rows.length() || rows.length() <= longest_short_row(rows)) {
    sort_rows(call, outputs, source, record);
  } else {
    sort_rows(call, outputs, zip(gather_first(call, source, record, k)), record.once_stored());
  }
}

}  // namespace runtime

void select(const Outputs& outputs, const Mapped& source, const SelectOptions& options) {
  runtime::Tensors tensors = outputs.tensors();
  const runtime::Record record =
      runtime::prepare_sort("select", tensors, source, options.positions, !options.least);
  runtime::RowCall call("select", tensors, source, runtime::row_axes_of("select", tensors),
                        runtime::InPlace::no);
  runtime::check_positions("select", options.positions, call.length());
  const u64 k = tensors.front().shape().back();
  if (k > call.length()) {
    throw InputError(fmt::format(
        "select: the output's last axis asks for {} elements of a row of {}; make it shorter", k,
        call.length()));
  }
  if (call.count() == 0 || k == 0) {
    return;
  }
  runtime::select_rows(call, tensors, call.cheap(source), record, k);
}

}  // namespace variate
