#pragma once

#include <stdexcept>
#include <string>

namespace variate {

/// A place in the C++ source. As a default argument, `here()` is the caller's place.
struct SourceLine {
  const char* file = "";
  int line = 0;

  static SourceLine here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

/// The base of all that Variate throws. Thrown as it is when the machine is at fault: a missing
/// library, a failed device call, a full disk.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked for something wrong. The message names the cause and the cure.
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
