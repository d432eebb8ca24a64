#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace variate::fuzz {

/// A parser, as both libFuzzer and the seeded test drive it.
struct Harness {
  std::string_view name;
  /// Inputs that it accepts, for mutations to start from.
  std::vector<std::string> (*samples)();
  /// Whether it accepts the input. Any exception is a finding.
  bool (*accepts)(std::string_view input);
};

extern const Harness arguments;
extern const Harness numbers;
extern const Harness npy;
extern const Harness text;
extern const Harness cache_entry;
extern const Harness bundle;
extern const Harness elf;

std::span<const Harness* const> harnesses();

/// Throws what no parser catches, unless `holds`.
void require(bool holds, std::string_view property);

void require_one_line(std::string_view message);

/// False if `parse` refuses as it should: with a Refusal of one line.
template <class Refusal>
bool succeeds(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const Refusal& refusal) {
    require_one_line(refusal.what());
    return false;
  }
}

/// A folder that is this process's own, and is removed at its exit.
const std::string& scratch_folder();

void write_file(const std::string& path, std::string_view bytes);

}  // namespace variate::fuzz
