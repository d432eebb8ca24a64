#include "variate/distributions/fill/tuning/tuning_search.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/core/options.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::sampling {
namespace {

/// Beyond this a kernel is rarely faster, and one compile could use up all the time.
constexpr int most_unrolled_values = 64;
constexpr double seconds_a_trial = 0.003;
constexpr std::size_t finalists = 4;
/// A smaller gain is taken for noise.
constexpr double least_gain = 1.01;

struct Candidate {
  TunedWork work;
  int repeats = 1;
  double seconds = std::numeric_limits<double>::infinity();
  bool is_expanded = false;

  /// Other work on the machine only ever adds time, so the least counts.
  void run_trial() { seconds = std::min(seconds, work.time(repeats) / repeats); }
};

Candidate measure(const TunedWork& work) {
  Candidate candidate{work};
  work.time(1);
  candidate.repeats = static_cast<int>(std::clamp(seconds_a_trial / work.time(1), 1.0, 1000.0));
  candidate.run_trial();
  candidate.run_trial();
  return candidate;
}

std::vector<Tuning> neighbours(const Tuning& from) {
  std::vector<Tuning> all;
  for (const bool doubles : {true, false}) {
    const auto step = [=](int x) { return doubles ? 2 * x : (x + 1) / 2; };
    const auto [line, values, unroll, size] = from;
    all.insert(all.end(), {{line, step(values), unroll, size},
                           {step(line), step(values), unroll, size},
                           {line, values, step(unroll), size},
                           {line, step(values), step(unroll), size},
                           {line, values, unroll, step(size)}});
  }
  std::erase_if(all, [](const Tuning& tuning) {
    const int line = std::max(tuning.line_size, 1);
    const bool has_whole_lines = tuning.values_per_thread % line == 0;
    const bool is_too_large = line > max_line_size ||
                              tuning.values_per_thread > max_values_per_thread ||
                              tuning.workgroup_size > max_workgroup_size;
    return is_too_large || !has_whole_lines || tuning.unroll * line > most_unrolled_values ||
           (tuning.values_per_thread > 0 && tuning.unroll > tuning.values_per_thread / line);
  });
  return all;
}

/// Times the fastest few and the usual one in turns, so that a change of clock speed favours none.
TuneResult final_race(std::vector<Candidate> candidates) {
  const int tried = static_cast<int>(candidates.size());
  std::ranges::sort(candidates.begin() + 1, candidates.end(), {}, &Candidate::seconds);
  candidates.resize(std::min(candidates.size(), finalists + 1));
  for (Candidate& candidate : candidates) {
    candidate.seconds = std::numeric_limits<double>::infinity();
  }
  for (int round = 0; round < 5; ++round) {
    std::ranges::for_each(candidates, &Candidate::run_trial);
  }
  const Candidate& usual = candidates.front();
  const Candidate& fastest = *std::ranges::min_element(candidates, {}, &Candidate::seconds);
  const Candidate& best = fastest.seconds * least_gain < usual.seconds ? fastest : usual;
  return {best.work.tuning, best.seconds, usual.work.tuning, usual.seconds, tried};
}

}  // namespace

TuneResult search_tunings(const Tuning& usual,
                          const std::function<TunedWork(const Tuning&)>& prepare, double seconds,
                          const std::optional<Tuning>& earlier) {
  if (!(seconds >= 0)) {
    throw InputError(fmt::format("cannot tune for {} seconds; give 0 or more", seconds));
  }
  const auto start = std::chrono::steady_clock::now();
  const auto has_time = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() <
           seconds;
  };
  std::vector<Candidate> candidates = {measure(prepare(usual))};
  std::set<Tuning> seen = {candidates.front().work.tuning};
  const auto consider = [&](const Tuning& asked) {
    try {
      const TunedWork work = prepare(asked);
      if (work.tuning == asked || seen.insert(work.tuning).second) {
        candidates.push_back(measure(work));
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the device does not take it.
    }
  };
  if (earlier && seen.insert(*earlier).second) {
    consider(*earlier);
  }
  while (has_time()) {
    const auto order = [](const Candidate& each) {
      return std::pair(each.is_expanded, each.seconds);
    };
    Candidate& next = *std::ranges::min_element(candidates, {}, order);
    if (std::exchange(next.is_expanded, true)) {
      break;
    }
    for (const Tuning& tuning : neighbours(next.work.tuning)) {
      if (has_time() && seen.insert(tuning).second) {
        consider(tuning);
      }
    }
  }
  return final_race(std::move(candidates));
}

}  // namespace variate::sampling
