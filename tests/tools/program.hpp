#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <sys/resource.h>
#include <sys/types.h>

namespace variate::test {

using Words = std::vector<std::string>;

/// Cut at each space.
Words words_of(const std::string& line);
std::string read_file(const std::filesystem::path& path);

struct Result {
  /// As a shell reports it: 128 + n after the signal n.
  int status = 0;
  std::string out;
  std::string err;
};

/// An empty folder that programs run in, one at a time. It is removed with this.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  /// Runs `variate` with the words of `line`.
  Result variate(const std::string& line) { return run(command(line)); }
  /// Its standard output. The test fails unless it succeeds.
  std::string output(const std::string& line);
  /// Runs Python with NumPy. The test fails unless it succeeds.
  void python(const std::string& script);

  static Words command(const std::string& line);
  Result run(const Words& words) { return finish(start(words)); }
  pid_t start(const Words& words);
  Result finish(pid_t child);

  std::filesystem::path path(const std::string& name) const { return root_ / "work" / name; }
  std::string read(const std::string& name) const { return read_file(path(name)); }
  void write(const std::string& name, const std::string& text) const;
  /// Sorted, and with the hidden ones.
  Words files() const;

  std::map<std::string, std::string> environment;
  rlim_t file_size_limit = RLIM_INFINITY;
  /// Takes the place of the captured standard output.
  int out_descriptor = -1;

 private:
  [[noreturn]] void become(const Words& words) const;

  std::filesystem::path root_;
};

}  // namespace variate::test
