#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace variate::cli {

// What standard error can show.

bool is_terminal();
int terminal_columns();
/// Whether the locale promises more than ASCII.
bool has_unicode();
/// `text` in colour, on a terminal and unless NO_COLOR is set.
std::string accented(const std::string& text);

/// A bar on standard error, if that is a terminal. It is wiped when this ends.
class Progress {
 public:
  explicit Progress(std::uint64_t total) : total_(total) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(std::uint64_t count);
  double seconds() const;

 private:
  void draw() const;

  std::uint64_t total_;
  std::uint64_t done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double drawn_at_ = 0;
};

}  // namespace variate::cli
