#pragma once

#include <string>

#include "variate/ir/front/values.hpp"

namespace variate {

/// Internal: the text of a `print_`, with the C++ line that holds it.
struct PrintFormat {
  PrintFormat(const char* format, SourceLine line = SourceLine::here())
      : text(format), where(line) {}
  PrintFormat(std::string format, SourceLine line = SourceLine::here())
      : text(std::move(format)), where(line) {}

  std::string text;
  SourceLine where;
};

namespace ir {
/// Internal: `print_` without its types.
void append_to_log(const PrintFormat& format, const Values& values);
}  // namespace ir

/// Prints a line to the standard output, with a value in place of each `{}`, as fmt does. The
/// launch waits for the kernel, and then prints in the order of the invocations. Emitted source
/// leaves it out.
template <class... Arguments>
void print_(const PrintFormat& format, const Arguments&... values) {
  ir::append_to_log(format, ir::flatten(std::tuple(ir::read_all(values, format.where)...)));
}

}  // namespace variate
