#pragma once

#include <string>

namespace variate::cli {

/// A fresh name in a folder. A file of that name is removed when this ends, and when a signal ends
/// the program first. Only one may exist at a time.
class TemporaryName {
 public:
  explicit TemporaryName(const std::string& folder);
  ~TemporaryName();
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;

  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

}  // namespace variate::cli
