// A stand-in for AMD's libraries, with no GPU behind it. As hiprtc, it has the real one compile
// each kernel, and compiles the same text for the host. As libamdhip64, it runs that, and ends the
// process with a message if it is used as HIP does not allow.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace variate::test::stand_in {

/// Ends the process unless the rule holds.
void require(bool holds, const char* rule);

/// What the stand-in's compiler gives out: this, and then a shared library for the host.
struct ImageHeader {
  std::array<char, 16> architecture{};
  std::uint64_t library_bytes = 0;
  unsigned max_workgroup_size = 0;
  bool has_barrier = false;
};

struct Invocation {
  unsigned workgroup = 0;
  unsigned lane = 0;
  void (*barrier)() = nullptr;
};

/// A loaded image.
class Kernel {
 public:
  explicit Kernel(const void* image);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  const ImageHeader& header() const { return header_; }
  /// Whether the image has a kernel of that name.
  bool find(const std::string& name);
  /// The bytes of each parameter, or -1 for a pointer.
  std::vector<int> parameter_sizes() const;

  /// Of more than a million workgroups, only the first and the last are run.
  void run(unsigned workgroups, unsigned size, const std::vector<std::uint64_t>& arguments) const;

 private:
  ImageHeader header_;
  void* library_ = nullptr;
  const int* (*sizes_)() = nullptr;
  void (*run_)(const Invocation*, const std::uint64_t*) = nullptr;
};

/// A new file that holds `bytes`, and is removed with this.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view bytes);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace variate::test::stand_in
