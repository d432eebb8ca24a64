#pragma once

#include <string>

#include "variate/runtime/inspect/export/manifest.hpp"

/// A distribution's numbers in a C header, which makes of them what a fill makes on the host.
namespace variate::runtime::c {

/// The functions that `bits_in_form` calls.
std::string form_functions();

const char* number_type(const NumberRange& range);

/// An expression: whether the number of that name is in range. Empty if its type sees to that.
std::string is_inside(const std::string& name, const NumberRange& range);

/// An expression: the bits of the kernel's argument.
std::string bits_in_form(const std::string& name, const std::string& form, DType dtype);

}  // namespace variate::runtime::c
