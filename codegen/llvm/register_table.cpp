#include "variate/codegen/llvm/register_table.hpp"

#include <algorithm>

namespace variate::codegen::llvm {
namespace {

constexpr int register_words = 16;
constexpr u32 rows_a_permute = 2 * register_words;
// Together they take half of the registers.
constexpr u32 most_rows = 2 * rows_a_permute;
constexpr int most_columns = 4;

TableRows held_rows(const ir::Table& table) {
  return table.rows() <= most_rows ? TableRows{0, static_cast<u32>(table.rows())} : table.likely;
}

/// For one register of places, which count from the first row held.
Value pick_words(Builder& code, const ir::Table& table, int column, const Value& places) {
  const TableRows held = held_rows(table);
  const auto words_from = [&](u32 start) {
    return vector_constant(places.type, [&](int k) {
      const u64 row = held.first + std::min(start + k, held.count - 1);
      return table.bits[row * table.row.width + column];
    });
  };
  const auto permute_from = [&](u32 start) {
    return code.intrinsic("x86.avx512.vpermi2var.d.512", places.type,
                          {words_from(start), places, words_from(start + register_words)});
  };
  Value lower = permute_from(0);
  if (held.count <= rows_a_permute) {
    return lower;
  }
  const Value upper = permute_from(rows_a_permute);
  return code.select(code.compare("uge", places, rows_a_permute), upper, lower);
}

std::vector<Value> pick_columns(LaneBuilder& code, const ir::Table& table, const Value& places) {
  std::vector<Value> registers(code.lanes() / register_words);
  for (int k = 0; k < std::ssize(registers); ++k) {
    registers[k] = code.shuffle(places, poison(places.type), register_words,
                                [&](int i) { return k * register_words + i; });
  }
  const Type type = LaneBuilder::memory_type(table.row.scalar).times(code.lanes());
  std::vector<Value> columns(table.row.width);
  for (int column = 0; column < table.row.width; ++column) {
    std::vector<Value> parts = registers;
    for (Value& part : parts) {
      part = pick_words(code, table, column, part);
    }
    columns[column] = code.bitcast(code.concatenate(parts), type);
  }
  return columns;
}

}  // namespace

bool fits_registers(const Target& target, const ir::Table& table) {
  const u32 rows = held_rows(table).count;
  return target.has_permutes && size_of(table.row.scalar) == 4 && table.row.width <= most_columns &&
         rows > 0 && rows <= most_rows;
}

std::vector<Value> look_up_in_registers(LaneBuilder& code, const ir::Table& table, const Value& row,
                                        const std::function<std::vector<Value>()>& from_memory) {
  const TableRows held = held_rows(table);
  if (held.count == table.rows()) {
    return pick_columns(code, table,
                        code.elementwise("umin", {row, constant(row.type, held.count - 1)}));
  }
  const Value places = code.binary("sub", row, held.first);
  return code.choose(code.any(code.compare("uge", places, held.count)), from_memory,
                     [&] { return pick_columns(code, table, places); });
}

}  // namespace variate::codegen::llvm
