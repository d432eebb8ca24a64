#pragma once

#include "variate/codegen/c_like/dialect.hpp"

/// What a module shares with its host. All is in bind group 0: the scalars as a uniform buffer,
/// then each buffer, then the tables unless they stand in the source.
namespace variate::codegen::wgsl {

struct Interface {
  /// A member of the uniform buffer.
  struct Field {
    std::size_t parameter = 0;
    /// The next parameter is its high word, and the two are one vector.
    bool is_pair = false;
    /// It is where a buffer starts.
    bool is_offset = false;
  };

  /// The members that follow `launched` and `zero`.
  std::vector<Field> fields;
  bool binds_tables = false;
};

/// Declares the bindings, and the helper functions that access them.
std::string declare_interface(const Interface& interface, const ir::Program& program,
                              const Scope& scope);

Expression read_argument(const Interface& interface, const Scope& scope, std::size_t parameter);

std::string array_element_type(const Array& array, DType dtype);
std::string compare_exchange_name(const Array& array);

}  // namespace variate::codegen::wgsl
