#pragma once

#include <string>

#include "variate/runtime/cache/cache.hpp"

/// What the back ends ask of the bundles that `use_bundle` and VARIATE_BUNDLE have named.
namespace variate::runtime {

/// 32 hexadecimal digits.
std::string hash_of_source(std::string_view source);

bool is_bundle_in_use();
bool bundles_have(std::string_view architecture);

/// Throws an Error that says which architectures there are. `device` is the one that is wanted.
[[noreturn]] void refuse_architecture(std::string_view device);

/// Throws an Error that says why if there is none.
Binary find_in_bundles(std::string_view name, std::string_view source,
                       const std::string& architecture);

}  // namespace variate::runtime
