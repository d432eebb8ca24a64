#pragma once

#include <optional>
#include <string>
#include <vector>

namespace variate::cli {

/// The command line as it was typed. No value has been checked yet.
struct Arguments {
  using Text = std::optional<std::string>;

  /// The positional words: a distribution and its parameters, or an action.
  std::vector<std::string> words;
  Text size;
  Text seed;
  Text stream;
  Text first;
  Text engine;
  Text dtype;
  Text device;
  Text math;
  Text line_size;
  Text values_per_thread;
  Text unroll;
  Text workgroup_size;
  Text threads;
  Text seconds;
  Text output;
  Text target;
  Text architecture;
  Text prefix;
  Text show;
  bool line_info = false;
  bool stats = false;
  bool functions_only = false;
  bool digest = false;
  bool json = false;
};

}  // namespace variate::cli
