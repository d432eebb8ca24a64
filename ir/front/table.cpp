#include "variate/ir/front/table.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {

AnyValue lookup(const std::string& name, Type row, const std::vector<u64>& bits, AnyValue index,
                SourceLine where, TableRows likely) {
  constexpr std::size_t max_values = std::size_t{1} << 20;
  if (bits.empty() || row.width < 1 || bits.size() % row.width != 0) {
    throw KernelError(where, fmt::format("the table {} has {} values, in rows of {}; give it one "
                                         "or more whole rows",
                                         in_quotes(name), bits.size(), row.width));
  }
  if (bits.size() > max_values) {
    throw KernelError(where,
                      fmt::format("the table {} has more than {} values; pass it as a buffer",
                                  in_quotes(name), max_values));
  }
  if (const u64 end = u64{likely.first} + likely.count; end > bits.size() / row.width) {
    throw KernelError(where, fmt::format("the table {} has {} rows, but its likely ones end at {}; "
                                         "name rows that it has",
                                         in_quotes(name), bits.size() / row.width, end));
  }
  Builder& builder = Builder::current(where);
  const u64 number = builder.add_table({name, row, bits, likely});
  return builder.add({.op = Op::lookup, .type = row, .immediate = number, .where = where},
                     std::array{index});
}

}  // namespace variate::ir
