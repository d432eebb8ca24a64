#pragma once

#include <atomic>
#include <string>

namespace variate::cli {

/// A file, or a folder if it is then empty, that is removed when this ends, and when a signal ends
/// the program first. All are made and ended on one thread.
class Provisional {
 public:
  explicit Provisional(std::string path);
  ~Provisional();
  Provisional(const Provisional&) = delete;
  Provisional& operator=(const Provisional&) = delete;

  const char* path() const { return path_.c_str(); }

 private:
  static void remove_all_and_die(int signal_number);
  void remove() const;

  std::string path_;
  std::atomic<Provisional*> older_;
};

/// A fresh name in a folder.
std::string temporary_name(const std::string& folder);

}  // namespace variate::cli
