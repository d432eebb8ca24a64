#include "variate/distributions/params/quantile_table.hpp"

#include <algorithm>

#include "variate/distributions/params/table_format.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

QuantileTable with_rows(const QuantileTable::Load& row, AnyValue centre) {
  return {row, [row](Value<u32> inward, Value<u32> side) { return row((2 * inward) | side); },
          centre};
}

}  // namespace

QuantileTable QuantileTable::declare(std::string_view name, DType dtype) {
  const TableFormat format(dtype);
  const AnyArray words = AnyArray::buffer(name, format.word(), Access::read).with_aligned_lines();
  const auto load = [=](Value<u32> row) { return words.load(row * format.terms, format.terms); };
  return with_rows(load, words.load(format.centre_row() * format.terms));
}

QuantileTable QuantileTable::compiled_in(const Array& words, DType dtype) {
  const TableFormat format(dtype);
  std::vector<u64> bits(words.size());
  words.read_bits(0, bits);
  const u64 centre = bits[u64{format.centre_row()} * format.terms];
  const auto load = [format, bits = std::move(bits)](Value<u32> row) {
    return ir::lookup("quantiles", {format.word(), format.terms}, bits, row.any(),
                      SourceLine::here());
  };
  return with_rows(load, ir::constant(format.word(), centre, SourceLine::here()));
}

/// Eight neighbours load 16 bytes each at once, and wait for each other where two rows share a bank
/// of shared memory. So each gets its own copy of the cells that most values fall in.
QuantileTable QuantileTable::staged(DType dtype) const {
  constexpr u32 copies = 8;
  const TableFormat format(dtype);
  const int piece = 16 / size_of(format.word());
  const u32 planes = format.terms / piece;
  const u32 common_binades = format.own_bits == 16 ? TableFormat::binades : 3;
  const u32 single =
      planes > 1 ? format.cells() : 2 * (TableFormat::binades - common_binades) << format.cell_bits;
  const u32 slots = single + (format.cells() - single) * copies;
  const AnyArray shared = AnyArray::shared("cells", format.word(), planes * slots * piece);
  for_<u32>(local_index(), slots, workgroup_size(), [&](Value<u32> slot) {
    const ir::Values words =
        ir::elements_of(row(select(slot < single, slot, single + (slot - single) / copies)));
    for (u32 plane = 0; plane < planes; ++plane) {
      const std::span part = std::span(words).subspan(std::size_t{plane} * piece, piece);
      shared.store((plane * slots + slot) * piece, ir::make_line(part, SourceLine::here()));
    }
  });
  barrier();
  const Value<u32> own_copy = (local_index() % copies).named("own_copy");
  const auto first_word = [=](Value<u32> inward, Value<u32> side) -> Value<u32> {
    if (single == 0) {
      // Each field is shifted straight to its place, which takes fewer operations than a sum does.
      return (inward * (2 * copies * piece)) | (own_copy * piece) | (side * (copies * piece));
    }
    const Value<i32> number = bit_cast<i32>((2 * inward) | side);
    const Value<i32> copied = number * copies + bit_cast<i32>(own_copy - single * (copies - 1));
    return bit_cast<u32>(planes > 1 ? number : max(number, copied)) * piece;
  };
  const auto load = [=](Value<u32> inward, Value<u32> side) {
    ir::Values words;
    for (u32 plane = 0; plane < planes; ++plane) {
      const AnyValue part = shared.load(first_word(inward, side) + plane * slots * piece, piece);
      std::ranges::copy(ir::elements_of(part), std::back_inserter(words));
    }
    return make_line(words);
  };
  return {row, load, centre};
}

}  // namespace variate::sampling
