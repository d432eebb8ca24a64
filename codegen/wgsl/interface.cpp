#include "variate/codegen/wgsl/interface.hpp"

#include <set>

#include <fmt/core.h>

#include "variate/codegen/c_like/writer.hpp"
#include "variate/codegen/wgsl/operations.hpp"

namespace variate::codegen::wgsl {
namespace {

void declare_arguments(const Interface& interface, const ir::Program& program, const Scope& scope,
                       Writer& out) {
  out.open("struct Arguments");
  out.line("launched: u32,  // The number of workgroups. More may be dispatched, over x and y.");
  out.line("zero: u32,      // Always 0.");
  for (const Interface::Field& field : interface.fields) {
    const Type type{program.parameters[field.parameter].dtype, field.is_pair ? 2 : 1};
    out.line(fmt::format("{}: {},{}", scope.parameters[field.parameter].name, type_name(type),
                         field.is_offset ? "  // The elements of its binding to skip." : ""));
  }
  out.close();
  out.blank_line();
}

void declare_tables(const ir::Program& program, const Scope& scope, Writer& out) {
  out.open("struct Tables");
  for (std::size_t k = 0; k < program.tables.size(); ++k) {
    const ir::Table& table = program.tables[k];
    out.line(
        fmt::format("{}: array<{}, {}>,", scope.tables[k], type_name(table.row), table.rows()));
  }
  out.close();
  out.blank_line();
}

void declare_bindings(const Interface& interface, const ir::Program& program, const Scope& scope,
                      Writer& out) {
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
  if (interface.binds_tables) {
    declare("storage", "tables", "Tables");
  }
  out.blank_line();
}

/// WGSL's compare-exchange is weak, so it needs a loop, and a function cannot take a pointer to a
/// buffer.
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

std::string declare_interface(const Interface& interface, const ir::Program& program,
                              const Scope& scope) {
  Writer out;
  declare_arguments(interface, program, scope, out);
  if (interface.binds_tables) {
    declare_tables(program, scope, out);
  }
  declare_bindings(interface, program, scope, out);
  define_compare_exchanges(program, scope, out);
  return out.text();
}

Expression read_argument(const Interface& interface, const Scope& scope, std::size_t parameter) {
  for (const Interface::Field& field : interface.fields) {
    if (field.is_pair && parameter - field.parameter < 2) {
      const std::string pair = "arguments." + scope.parameters[field.parameter].name;
      return element_of({.text = pair, .width = 2}, parameter - field.parameter);
    }
  }
  return {"arguments." + scope.parameters[parameter].name};
}

std::string array_element_type(const Array& array, DType dtype) {
  return array.is_atomic ? fmt::format("atomic<{}>", type_name({dtype})) : type_name({dtype});
}

/// No other name has two underscores in a row.
std::string compare_exchange_name(const Array& array) {
  return array.name + "__compare_exchange";
}

}  // namespace variate::codegen::wgsl
