#include "variate/distributions/params/quantile_table.hpp"

#include "variate/distributions/params/table_format.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {

QuantileTable QuantileTable::declare(std::string_view name, DType dtype) {
  const TableFormat format(dtype);
  const AnyArray words = AnyArray::buffer(name, format.word(), Access::read).with_aligned_lines();
  const auto load = [=](Value<u32> row) { return words.load(row * format.terms, format.terms); };
  return {load, load, words.load(format.centre_row() * format.terms)};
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
  return {load, load, ir::constant(format.word(), centre, SourceLine::here())};
}

QuantileTable QuantileTable::staged(DType dtype) const {
  const TableFormat format(dtype);
  // Eight neighbours load their 16-byte rows together. With a copy for each, no two meet in a bank,
  // which doubles the rate. Only 16-bit values come fast enough to need that.
  const u32 copies = format.own_bits == 16 ? 8 : 1;
  const u32 rows = format.cells() * copies;
  const AnyArray shared = AnyArray::shared("cells", format.word(), rows * format.terms);
  for_<u32>(local_index(), rows, workgroup_size(),
            [&](Value<u32> k) { shared.store(k * format.terms, row(k / copies)); });
  barrier();
  const Value<u32> own_copy = (local_index() % copies).named("own_copy");
  const auto load = [=](Value<u32> number) {
    return shared.load((number * copies + own_copy) * format.terms, format.terms);
  };
  return {row, load, centre};
}

}  // namespace variate::sampling
