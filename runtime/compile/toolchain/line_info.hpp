#pragma once

#include "variate/ir/text/listing.hpp"

/// Writes a listing's origins as each target's own kind of line information.
namespace variate::runtime {

/// For C++: `#line` before each line that has an origin.
std::string with_line_directives(const Listing& listing);

/// For SPIR-V assembly.
std::string with_op_lines(const Listing& listing);

/// A comment that starts with `mark` after each line whose origin is new.
std::string with_origin_comments(const Listing& listing, std::string_view mark);

/// Lists PTX whose `.loc` directives point into `cuda`. Each line gets the origins of its CUDA
/// line.
Listing list_ptx(std::string_view ptx, const Listing& cuda);

}  // namespace variate::runtime
