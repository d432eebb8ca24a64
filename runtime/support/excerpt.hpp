#pragma once

#include <string>
#include <string_view>

namespace variate::runtime {

/// The numbered lines of `source` around `line`, which counts from 1, after a newline. Empty if
/// there is no such line.
std::string lines_around(std::string_view source, std::size_t line);

/// A compiler's message, and the lines around the first error that it places in `file_name`, as in
/// "kernel.cu(12)" or "kernel.ll:12:3".
std::string with_excerpt(const std::string& message, std::string_view file_name,
                         std::string_view source);

}  // namespace variate::runtime
