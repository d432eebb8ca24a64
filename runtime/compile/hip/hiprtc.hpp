#pragma once

#include <string>
#include <string_view>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/compile/hip/comgr.hpp"

/// AMD's run-time compiler. It needs no GPU. Each function throws an Error that says what to
/// install if the compiler is missing.
namespace variate::runtime::hiprtc {

struct Job {
  std::string_view name;
  std::string_view source;
  std::string architecture;  ///< "gfx90a". An unknown one is an InputError.
  bool fast_math = false;    ///< Allows contraction, and approximate division and square roots.
};

/// The library's file, with no link in its path.
const std::string& path();
/// Its name and version.
const std::string& identity();

/// It knows the architectures.
const hip::Comgr& comgr();

/// An ELF code object, through the cache.
Binary compile(const Job& job);

}  // namespace variate::runtime::hiprtc
