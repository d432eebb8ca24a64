#pragma once

namespace variate::cli {

/// Runs the command that the program's arguments name, or prints help. Wrong usage throws an
/// InputError.
void run_command_line(int argc, const char* const* argv);

}  // namespace variate::cli
