#pragma once

#include <string>
#include <vector>

#include "variate/codegen/c_like/definitions.hpp"
#include "variate/ir/core/type.hpp"

namespace variate::codegen::cuda {

/// The helpers that move a line to and from a buffer several words at a time.
std::vector<Definition> wide_access_definitions();

/// The helpers with the widest accesses that divide a line of this type. At an address that is not
/// aligned for them, they move one element at a time.
std::string line_loader(Type type);
std::string line_storer(Type type);

}  // namespace variate::codegen::cuda
