#include "variate/codegen/wgsl/tables.hpp"

#include <bit>

#include <fmt/core.h>

#include "variate/codegen/c_like/writer.hpp"
#include "variate/codegen/wgsl/operations.hpp"
#include "variate/ir/support/round_up.hpp"

namespace variate::codegen::wgsl {
namespace {

/// WGSL guarantees only this many arguments to a constructor, and 8 KiB of private memory.
constexpr std::size_t max_words_in_source = 2047;
constexpr std::size_t words_per_line = 8;

/// A vector is aligned to a power of two, and an array to its element.
std::size_t row_alignment(Type row) {
  return row.width <= longest_vector ? std::bit_ceil(static_cast<unsigned>(row.width)) : 1;
}

void pad(std::vector<u32>& words, std::size_t alignment) {
  words.resize(round_up(words.size(), alignment));
}

/// The row whose first word is `words[at]`.
Expression read_row(Type row) {
  const auto as = [&](Type type, const Expression& bits) {
    return row.scalar == DType::u32 ? bits
                                    : invoke(fmt::format("bitcast<{}>", type_name(type)), {bits});
  };
  std::vector<Expression> words;
  for (int k = 0; k < row.width; ++k) {
    const Expression word{k == 0 ? "words[at]" : fmt::format("words[at + {}u]", k)};
    words.push_back(row.width > longest_vector ? as({row.scalar}, word) : word);
  }
  if (row.width > longest_vector) {
    return invoke("array", words);
  }
  return as(row, row.is_line() ? invoke(fmt::format("vec{}", row.width), words) : words[0]);
}

}  // namespace

bool tables_fit_in_source(const ir::Program& program) {
  std::size_t words = 0;
  for (const ir::Table& table : program.tables) {
    words += table.bits.size();
  }
  return words <= max_words_in_source;
}

/// The table is written as words, which no compiler rounds or flushes.
Definition define_table(const ir::Table& table, const std::string& name) {
  std::string text =
      fmt::format("fn {}({}: u32) -> {} {{\n  const words = array<u32, {}>(", name,
                  table.row.is_line() ? "row" : "at", type_name(table.row), table.bits.size());
  for (std::size_t k = 0; k < table.bits.size(); ++k) {
    text += fmt::format("{}{:#010x}{}", k % words_per_line == 0 ? "\n    " : " ", table.bits[k],
                        k + 1 == table.bits.size() ? ");\n" : ",");
  }
  if (table.row.is_line()) {
    text += fmt::format("  let at = {}u * row;\n", table.row.width);
  }
  Writer result;
  result.line(fmt::format("  return {};", read_row(table.row).text));
  return {.name = name, .text = text + result.text() + "}\n", .comes_last = true};
}

std::vector<u32> table_words(const ir::Program& program) {
  std::vector<u32> words;
  for (const ir::Table& table : program.tables) {
    for (std::size_t k = 0; k < table.bits.size(); ++k) {
      pad(words, k % table.row.width == 0 ? row_alignment(table.row) : 1);
      words.push_back(static_cast<u32>(table.bits[k]));
    }
    pad(words, row_alignment(table.row));
  }
  pad(words, 4);
  return words;
}

}  // namespace variate::codegen::wgsl
