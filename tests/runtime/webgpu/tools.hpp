#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "variate/runtime/core/device.hpp"

namespace variate::test {

/// Says what is skipped and how to get it, or in CI, fails.
void report_missing(const std::string& what, const std::string& cure);

std::optional<Device> webgpu_device();

/// An empty folder, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;
  std::string path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace variate::test
