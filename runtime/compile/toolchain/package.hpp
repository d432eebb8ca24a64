#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "variate/ir/core/type.hpp"
#include "variate/ir/support/round_up.hpp"

namespace variate::runtime {

/// A kernel's code for another program to run, and how that program must call it.
struct Package {
  struct File {
    /// With its dot, as in ".cubin".
    std::string extension;
    std::string bytes;
  };

  /// A range of the bytes that a launch passes.
  struct Field {
    /// "value", "address", "size", "offset", "workgroups", "first_workgroup" or "zero".
    std::string holds;
    std::optional<std::size_t> parameter;
    u64 bytes = 0;
    u64 offset = 0;
  };

  /// A WebGPU binding. It holds a parameter's buffer, or constant `contents`, or else the fields.
  struct Binding {
    std::string type;
    std::optional<std::size_t> parameter = {};
    std::string contents = {};
  };

  /// Adds a field right after the last one, at the next multiple of `alignment`.
  void append(Field field, u64 alignment) {
    field.offset = round_up(argument_bytes(), alignment);
    fields.push_back(std::move(field));
  }

  u64 argument_bytes() const {
    return fields.empty() ? 0 : fields.back().offset + fields.back().bytes;
  }

  std::vector<File> files = {};
  /// What the export's JSON calls the target, if that is not the target's own name.
  std::string target = {};
  /// Empty if the files suit every architecture.
  std::string architecture = {};
  std::string entry_point = {};
  std::vector<std::string> compiler_flags = {};
  /// How the fields reach the kernel, as in "uniform_buffer".
  std::string passed_as = {};
  std::vector<Field> fields = {};
  std::vector<Binding> bindings = {};
};

}  // namespace variate::runtime
