#pragma once

#include <string>
#include <vector>

#include "variate/codegen/c_like/definitions.hpp"
#include "variate/ir/core/type.hpp"

namespace variate::codegen::cuda {

/// The helpers that move a line to and from a buffer several words at a time.
std::vector<Definition> wide_access_definitions();

std::string wide_access_name(std::string_view verb, int bytes, bool is_aligned);

/// The helpers with the widest accesses that divide a line of this type. Unless the address is
/// known to be aligned, they test it, and move one element at a time if it is not.
std::string line_loader(Type type, bool is_aligned);
std::string line_storer(Type type, bool is_aligned);

}  // namespace variate::codegen::cuda
