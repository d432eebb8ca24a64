#pragma once

#include <stdexcept>
#include <string>

namespace variate {

/// A file and line of C++ source. As a default argument, `here()` is that of the caller.
struct SourceLine {
  const char* file = "";
  int line = 0;

  static SourceLine here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

/// The base class of Variate's exceptions. It is thrown itself when the machine is at fault, as
/// with a missing library, a failed device call or a full disk.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked for something wrong. The message names the cause and how to fix it.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A mistake in a kernel. The message starts with its C++ file and line.
class KernelError : public InputError {
 public:
  KernelError(SourceLine where, const std::string& message);
};

/// A bug in Variate itself.
class InternalError : public Error {
 public:
  explicit InternalError(const std::string& message, SourceLine where = SourceLine::here());
};

}  // namespace variate
