#include "tools/bench/comparison.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/output_file.hpp"

namespace variate::bench {
namespace {

constexpr double seconds_each = 0.2;
constexpr double seconds_each_in_sweep = 0.03;
constexpr std::size_t tunings_shown = 8;

struct Result {
  const Contender* contender;
  /// In 10^9 values a second.
  double speed;
};

using Results = std::vector<Result>;

/// Times all the groups together. Returns the results of each, the fastest first.
std::vector<Results> race(std::initializer_list<std::span<const Contender>> groups, u64 size,
                          double seconds) {
  std::vector<cli::Trial> trials;
  for (const std::span<const Contender> group : groups) {
    std::ranges::transform(group, std::back_inserter(trials), &Contender::trial);
  }
  const std::vector<double> medians = cli::interleaved_medians(trials, seconds);
  auto median = medians.begin();
  std::vector<Results> all;
  for (const std::span<const Contender> group : groups) {
    Results& results = all.emplace_back();
    for (const Contender& contender : group) {
      results.push_back({&contender, static_cast<double>(size) / *median++ / 1e9});
    }
    std::ranges::sort(results, std::greater(), &Result::speed);
  }
  return all;
}

/// The fastest of `results`, and Variate's ratio to it.
std::string columns(const Results& results, double speed) {
  if (results.empty()) {
    return fmt::format("{:>8} {:>6}  {:16}", "-", "-", "");
  }
  const Result& best = results.front();
  return fmt::format("{:8.4g} {:6.3f}  {:16}", best.speed, speed / best.speed,
                     best.contender->name);
}

std::vector<Tuning> tuning_grid(DeviceKind kind) {
  const std::vector<int> workgroup_sizes =
      kind == DeviceKind::gpu ? std::vector{128, 256} : std::vector{32};
  constexpr std::array<std::pair<int, int>, 6> lines_and_unrolls = {
      {{1, 1}, {2, 2}, {4, 1}, {4, 4}, {16, 1}, {16, 2}}};
  std::vector<Tuning> grid;
  for (const int workgroup_size : workgroup_sizes) {
    for (const int line_size : {2, 4, 8, 16}) {
      for (const auto& [lines, unroll] : lines_and_unrolls) {
        grid.push_back({line_size, lines * line_size, unroll, workgroup_size});
      }
    }
  }
  return grid;
}

void sweep(const Row& row, const AnyBuffer& out, const Contender& usual) {
  std::vector<Contender> tuned;
  for (const Tuning& tuning : tuning_grid(out.device().info().kind)) {
    tuned.push_back(variate_contender(row, out, tuning));
  }
  const auto results = race({std::span(&usual, 1), tuned}, out.size(), seconds_each_in_sweep);
  check_output(row, *results[1].front().contender);
  for (const Result& result : std::span(results[1]).first(tunings_shown)) {
    cli::print(fmt::format("{:36}{:8.4g}  {:18}{:.3f} of the default\n", "", result.speed,
                           result.contender->name, result.speed / results[0].front().speed));
  }
}

}  // namespace

bool Options::wants(const Row& row) const {
  return std::ranges::all_of(
      words, [&](const std::string& word) { return row.name().find(word) != std::string::npos; });
}

void print_heading(const DeviceInfo& device, std::string_view size, std::string_view peer) {
  cli::print(fmt::format("\n{} ({}, {}), {} a fill\n", device.name, device.description,
                         device.architecture, size));
  cli::print(fmt::format("{:36}{:>8}  {:18}{:>8} {:>6}  {:16}{:>8} {:>6}\n",
                         "10^9 values/s, medians", "Variate", "tuning", peer, "ratio", "", "plain",
                         "ratio"));
}

void compare(const Row& row, const AnyBuffer& out, const Field& field, const Options& options) {
  const Contender ours = variate_contender(row, out);
  const auto results = race({std::span(&ours, 1), field.peers, field.plain_fills, field.others},
                            out.size(), seconds_each);
  const double speed = results[0].front().speed;
  std::string line = fmt::format("{:36}{:8.4g}  {:18}{}{}", row.name(), speed, ours.name,
                                 columns(results[1], speed), columns(results[2], speed));
  check_output(row, ours);
  for (const Contender& peer : field.peers) {
    check_output(row, peer);
  }
  for (const Result& other : results[3]) {
    check_output(row, *other.contender);
    line += fmt::format("{}: {:.4g} ({:.2f}x)  ", other.contender->name, other.speed,
                        other.speed / speed);
  }
  cli::print(line.substr(0, line.find_last_not_of(' ') + 1) + "\n");
  if (options.sweep) {
    sweep(row, out, ours);
  }
}

int run_main(int argc, char** argv, void (*benchmark)(const Options& options)) {
  Options options;
  for (const std::string_view word : std::span(argv, argc).subspan(1)) {
    if (word == "--sweep") {
      options.sweep = true;
    } else if (word.starts_with('-')) {
      cli::tell(
          fmt::format("usage: {} [--sweep] [WORD]...\n"
                      "Times the rows whose names hold all the words.\n",
                      argv[0]));
      return word == "--help" ? 0 : 2;
    } else {
      options.words.emplace_back(word);
    }
  }
  try {
    benchmark(options);
    return 0;
  } catch (const std::exception& error) {
    cli::tell(fmt::format("{}: {}\n", argv[0], error.what()));
    return 1;
  }
}

}  // namespace variate::bench
