#pragma once

#include "tools/cli/input/arguments.hpp"

namespace variate::cli {

/// What a command line asks for: a command, or else a text such as its help.
struct Call {
  void (*run)(const Arguments& arguments) = nullptr;
  Arguments arguments;
  std::string text;
};

/// Wrong usage throws an InputError.
Call parse_command_line(int argc, const char* const* argv);

}  // namespace variate::cli
