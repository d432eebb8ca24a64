#pragma once

#include "tools/bench/contender.hpp"

namespace variate::bench {

struct Options {
  bool sweep = false;
  std::vector<std::string> words;

  /// Whether the row's name holds all the words.
  bool wants(const Row& row) const;
};

/// What Variate is timed beside. Of the peers, and of the plain fills, the fastest counts.
struct Field {
  std::vector<Contender> peers;
  std::vector<Contender> plain_fills;
  /// Each is shown by itself.
  std::vector<Contender> others = {};
};

void print_heading(const DeviceInfo& device, std::string_view size, std::string_view peer);

/// Times Variate's fill of `out` in turns with the field, checks the outputs, and prints a line.
/// Under `--sweep` it goes on to a grid of tunings, and prints the fastest.
void compare(const Row& row, const AnyBuffer& out, const Field& field, const Options& options);

/// Reads `[--sweep] [WORD]...`, runs the benchmark, and returns the exit status.
int run_main(int argc, char** argv, void (*benchmark)(const Options& options));

}  // namespace variate::bench
