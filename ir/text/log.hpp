#pragma once

#include <span>
#include <string>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// The line for the words of one record's values. Throws a `fmt::format_error` for a bad format.
std::string format_record(const LogFormat& format, std::span<const u32> words);

/// All that a launch has printed into a log that started as zeros, in the order of the invocations.
std::string format_log(const Program& program, std::span<const u32> log);

}  // namespace variate::ir
