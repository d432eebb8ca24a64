#pragma once

#include "variate/ir/text/listing.hpp"

/// Origins, in the ways that the targets have for them.
namespace variate::runtime {

/// For C++: `#line` before each line that has an origin.
std::string with_line_directives(const Listing& listing);

/// For SPIR-V assembly.
std::string with_op_lines(const Listing& listing);

/// A comment that starts with `mark` after each line whose origin is new.
std::string with_origin_comments(const Listing& listing, std::string_view mark);

/// PTX whose line information points into `cuda`, with the origins of those lines in its place.
Listing list_ptx(std::string_view ptx, const Listing& cuda);

}  // namespace variate::runtime
