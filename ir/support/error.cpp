#include "variate/ir/support/error.hpp"

#include <fmt/core.h>

namespace variate {

KernelError::KernelError(SourceLine where, const std::string& message)
    : InputError(where.line == 0 ? message
                                 : fmt::format("{}:{}: {}", where.file, where.line, message)) {}

InternalError::InternalError(const std::string& message, SourceLine where)
    : Error(fmt::format("internal error at {}:{}: {}; please report it", where.file, where.line,
                        message)) {}

}  // namespace variate
