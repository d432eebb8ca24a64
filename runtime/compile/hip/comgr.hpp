#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::hip {

inline constexpr std::string_view isa_prefix = "amdgcn-amd-amdhsa--";

/// AMD's code object manager, which holds the compiler behind hiprtc. hiprtc crashes if that is
/// missing or refuses an architecture, so it is loaded and asked first.
class Comgr {
 public:
  /// Loads the copy that the hiprtc in this file will use.
  explicit Comgr(const std::string& hiprtc_file);

  bool is_from_before_rocm_6_2() const;

  /// The architectures that it knows, without features: "gfx90a".
  std::vector<std::string_view> architectures() const;

  /// Throws an InputError unless it is one of those, with features that it has: "gfx90a:xnack-".
  void check_architecture(std::string_view architecture) const;

  /// The instructions in a code object, as text.
  std::string disassemble(std::string_view code_object, std::string_view architecture) const;

 private:
  SharedLibrary library_;
};

}  // namespace variate::runtime::hip
