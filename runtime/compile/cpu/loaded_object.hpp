#pragma once

#include <optional>
#include <string_view>

#include "variate/runtime/compile/cpu/linked_image.hpp"
#include "variate/runtime/compile/cpu/llvm_api.hpp"

namespace variate::runtime {

/// An object file linked into this process. Its code is freed with it.
class LoadedObject {
 public:
  /// By LLVM.
  explicit LoadedObject(std::string_view object);
  explicit LoadedObject(LinkedImage image) : jit_(nullptr, nullptr), image_(std::move(image)) {}

  /// The function of that name. Throws an Error if it cannot be linked.
  template <class Function>
  Function* function(const char* name) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): LLVM gives addresses as integers.
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  std::uintptr_t address(const char* name) const;

  // A JIT for each object: they share no lock and no symbol table, and leave nothing behind.
  llvm::Owned<llvm::Jit> jit_;
  std::optional<LinkedImage> image_;
};

}  // namespace variate::runtime
