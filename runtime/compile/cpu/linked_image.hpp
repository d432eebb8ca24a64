#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "variate/ir/core/type.hpp"

namespace variate::runtime {

/// An x86-64 object file linked into this process without LLVM. It knows only what a kernel's has:
/// code and constants that refer to each other, and calls of the C library.
class LinkedImage {
 public:
  /// Throws an Error for anything else.
  explicit LinkedImage(std::string_view object);

  std::uintptr_t address(const char* function) const;

 private:
  std::shared_ptr<std::byte> pages_;
  std::map<std::string, u64, std::less<>> functions_;
};

}  // namespace variate::runtime
