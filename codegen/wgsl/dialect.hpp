#pragma once

#include <memory>

#include "variate/codegen/wgsl/interface.hpp"

namespace variate::codegen::wgsl {

/// For a legalised program. With no interface it prints only functions. `caveat` goes in the
/// header.
std::unique_ptr<Dialect> make_dialect(const Interface* interface, std::string caveat);

}  // namespace variate::codegen::wgsl
