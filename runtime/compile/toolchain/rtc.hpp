#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime {

/// One compile by NVRTC or hiprtc.
struct RtcJob {
  std::string_view name;
  std::string_view source;
  std::string architecture;  ///< "sm_90" or "gfx90a". An unknown one is an InputError.
  bool fast_math = false;    ///< Allows contraction, and approximate division and square roots.
};

/// The calls that NVRTC and hiprtc share, declared here so that building needs neither.
class Rtc {
 public:
  /// `title` is "NVRTC", and `prefix` what its functions start with.
  Rtc(SharedLibrary library, std::string title, std::string prefix);

  const SharedLibrary& library() const { return library_; }

  /// `output` is as in the name of its getter: "CUBIN", "PTX" or "Code". An error holds the log,
  /// and the source lines that it is about.
  std::string compile(std::string_view kernel_name, std::string_view source, const char* file_name,
                      const std::vector<std::string>& options, const std::string& output,
                      std::string* log = nullptr) const;

 private:
  using Result = int;
  using Program = struct OpaqueProgram*;
  using GetSize = Result(Program, std::size_t*);
  using GetBytes = Result(Program, char*);

  void check(Result result) const;
  std::string read(Program program, const std::string& output) const;

  SharedLibrary library_;
  std::string title_;
  std::string prefix_;
  const char* (*error_string_)(Result) = library_[prefix_ + "GetErrorString"];
  Result (*create_)(Program*, const char* source, const char* name, int header_count,
                    const char* const* headers,
                    const char* const* header_names) = library_[prefix_ + "CreateProgram"];
  Result (*destroy_)(Program*) = library_[prefix_ + "DestroyProgram"];
  Result (*compile_)(Program, int option_count,
                     const char* const* options) = library_[prefix_ + "CompileProgram"];
};

/// Removes the zero byte that ends a text output.
std::string without_terminator(const std::string& text);

}  // namespace variate::runtime
