#include "variate/codegen/wgsl/interface.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

#include "variate/codegen/wgsl/operations.hpp"

namespace variate::codegen::wgsl {
namespace {

/// A vector is aligned to a power of two, and an array to its element.
std::size_t row_alignment(Type row) {
  return row.width <= 4 ? std::bit_ceil(static_cast<unsigned>(row.width)) : 1;
}

void pad(std::vector<u32>& words, std::size_t alignment) {
  words.resize((words.size() + alignment - 1) / alignment * alignment);
}

void declare_arguments(const ir::Program& program, const Scope& scope, Writer& out) {
  out.open("struct Arguments");
  out.line("launched: u32,");
  for (std::size_t k = 0; k < program.parameters.size(); ++k) {
    const ir::Parameter& parameter = program.parameters[k];
    if (!parameter.is_buffer()) {
      out.line(fmt::format("{}: {},", scope.parameters[k].name, type_name({parameter.dtype})));
    }
  }
  out.close();
  out.blank_line();
}

void declare_tables(const ir::Program& program, const Scope& scope, Writer& out) {
  std::string listing = "The words of `tables`:";
  for (const u32 word : table_words(program)) {
    listing += fmt::format(" {:08x}", word);
  }
  out.comment(listing);
  out.open("struct Tables");
  for (std::size_t k = 0; k < program.tables.size(); ++k) {
    const ir::Table& table = program.tables[k];
    out.line(
        fmt::format("{}: array<{}, {}>,", scope.tables[k], type_name(table.row), table.rows()));
  }
  out.close();
  out.blank_line();
}

void declare_bindings(const ir::Program& program, const Scope& scope, Writer& out) {
  int binding = 0;
  const auto declare = [&](std::string_view space, std::string_view name, std::string_view type) {
    out.line(fmt::format("@group(0) @binding({}) var<{}> {}: {};", binding++, space, name, type));
  };
  declare("uniform", "arguments", "Arguments");
  for (std::size_t k = 0; k < program.parameters.size(); ++k) {
    const ir::Parameter& parameter = program.parameters[k];
    const Array& array = scope.parameters[k];
    if (parameter.is_buffer()) {
      declare(parameter.access == Access::read ? "storage" : "storage, read_write", array.name,
              fmt::format("array<{}>", array_element_type(array, parameter.dtype)));
    }
  }
  if (!program.tables.empty()) {
    declare("storage", "tables", "Tables");
  }
  out.blank_line();
}

/// WGSL's own may fail for no reason, and a function cannot take a pointer to a buffer.
void define_compare_exchange(const Array& array, DType dtype, Writer& out) {
  out.open(fmt::format("fn {0}(cas_at: u32, cas_new: {1}, cas_expected: {1}) -> {1}",
                       compare_exchange_name(array), type_name({dtype})));
  out.open("loop");
  out.line(
      fmt::format("let cas_found = atomicCompareExchangeWeak(&{}[cas_at], cas_expected, cas_new);",
                  array.name));
  out.line("if (cas_found.old_value != cas_expected) { return cas_found.old_value; }");
  out.line("if (cas_found.exchanged) { break; }");
  out.close();
  out.line("return cas_expected;");
  out.close();
  out.blank_line();
}

void define_compare_exchanges(const ir::Program& program, const Scope& scope, Writer& out) {
  std::set<std::string> defined;
  for (const ir::Instruction& instruction : program.kernel.instructions) {
    if (instruction.atomic == Atomic::compare_exchange) {
      const bool is_shared = ir::uses_shared_array(instruction.op);
      const Array& array = (is_shared ? scope.shared : scope.parameters)[instruction.immediate];
      if (defined.insert(array.name).second) {
        define_compare_exchange(array, instruction.type.scalar, out);
      }
    }
  }
}

}  // namespace

std::string declare_interface(const ir::Program& program, const Scope& scope) {
  Writer out;
  declare_arguments(program, scope, out);
  if (!program.tables.empty()) {
    declare_tables(program, scope, out);
  }
  declare_bindings(program, scope, out);
  define_compare_exchanges(program, scope, out);
  return out.text();
}

std::string array_element_type(const Array& array, DType dtype) {
  return array.is_atomic ? fmt::format("atomic<{}>", type_name({dtype})) : type_name({dtype});
}

/// No other name has two underscores in a row.
std::string compare_exchange_name(const Array& array) {
  return array.name + "__compare_exchange";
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
