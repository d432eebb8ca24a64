#pragma once

#include <string>
#include <string_view>

namespace variate::python {

/// The library's text, with dtypes by the names that Python takes: to NumPy, "i8" has 64 bits. What
/// stands alone in quotes is the user's, and stays.
std::string for_python(std::string_view text);

}  // namespace variate::python
