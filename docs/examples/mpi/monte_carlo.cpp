// The price of an Asian call by Monte Carlo, on any number of MPI ranks.
//
//   mpiexec -n 3 monte_carlo run 1000 saved.bin    # 1000 blocks of paths; run it again to resume
//   monte_carlo replay 12345                       # that one path, step by step
//
// A path is a function of its number, a block is summed in a fixed order, and rank 0 adds the
// blocks in theirs. So neither the ranks, their devices, nor an interruption changes a bit of the
// result.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include <mpi.h>
#include <variate/variate.hpp>

using namespace variate;

namespace {

constexpr Key key{.seed = 2026};
constexpr u64 steps = 12;
constexpr u64 paths_per_block = 4096;
constexpr double spot = 100;
constexpr double strike = 100;
constexpr double rate = 0.03;
constexpr double volatility = 0.2;

/// Row p of one endless array holds the prices along path p. These are some of its rows.
std::vector<float> prices_of(const Device& device, u64 first_path, u64 paths) {
  static const Kernel compound("compound", [](InOut<float> rows) {
    const Value<u64> row = global_index() * steps;
    if_(row < rows.size(), [&] {
      Var<float> growth(0, "growth");
      for_<u64>(0, steps, [&](Value<u64> step) {
        growth += rows[row + step];
        rows[row + step] = spot * exp(growth);
      });
    });
  });
  const Normal log_return{.loc = (rate - volatility * volatility / 2) / steps,
                          .scale = volatility / std::sqrt(steps)};
  const Buffer<float> rows = device.empty<float>(paths * steps);
  fill(rows, log_return, key, {.first = first_path * steps});
  device.launch(compound, paths, rows);
  return rows.read();
}

double payoff_of(std::span<const float> prices) {
  double sum = 0;
  for (const float price : prices) {
    sum += price;
  }
  return std::max(sum / steps - strike, 0.0);
}

/// Of one block, or of all so far. It is the whole checkpoint: a key has no state to save.
struct Tally {
  u64 blocks = 0;
  double sum = 0;
  double sum_of_squares = 0;
  double best_payoff = -1;
  u64 best_path = 0;

  void add(const Tally& later) {
    blocks += later.blocks;
    sum += later.sum;
    sum_of_squares += later.sum_of_squares;
    if (later.best_payoff > best_payoff) {
      best_payoff = later.best_payoff;
      best_path = later.best_path;
    }
  }
};

Tally simulate(const Device& device, u64 block) {
  const u64 first = block * paths_per_block;
  const std::vector<float> prices = prices_of(device, first, paths_per_block);
  Tally tally{.blocks = 1};
  for (u64 path = 0; path < paths_per_block; ++path) {
    const double payoff = payoff_of(std::span(prices).subspan(path * steps, steps));
    tally.add({0, payoff, payoff * payoff, payoff, first + path});
  }
  return tally;
}

Tally load(const std::string& path) {
  Tally tally;
  if (std::filesystem::exists(path) &&
      (std::filesystem::file_size(path) != sizeof tally ||
       !std::ifstream(path, std::ios::binary)
            .read(reinterpret_cast<char*>(&tally), sizeof tally))) {
    throw std::runtime_error(path + " is not a checkpoint; name another file");
  }
  return tally;
}

/// A kill at any moment leaves the old file or the new one.
void save(const Tally& tally, const std::string& path) {
  std::ofstream file(path + ".new", std::ios::binary);
  if (!file.write(reinterpret_cast<const char*>(&tally), sizeof tally).flush()) {
    throw std::runtime_error("cannot write " + path + ".new");
  }
  std::filesystem::rename(path + ".new", path);
}

void report(const Tally& total) {
  const auto paths = static_cast<double>(total.blocks * paths_per_block);
  const double mean = total.sum / paths;
  const double error = std::sqrt((total.sum_of_squares / paths - mean * mean) / paths);
  const double discount = std::exp(-rate);
  std::printf("price %.17g +- %.4f from %.0f paths\n", mean * discount, error * discount, paths);
  std::printf("path %s pays %.17g\n", std::to_string(total.best_path).c_str(), total.best_payoff);
}

/// In each round every rank takes one block. Only rank 0 touches the file.
void run(u64 blocks, const std::string& checkpoint) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Device device = Device::best();
  Tally total = rank == 0 ? load(checkpoint) : Tally{};
  MPI_Bcast(&total, sizeof total, MPI_BYTE, 0, MPI_COMM_WORLD);

  std::vector<Tally> round(ranks);
  for (u64 first = total.blocks; first < blocks; first += ranks) {
    const Tally own = first + rank < blocks ? simulate(device, first + rank) : Tally{};
    MPI_Gather(&own, sizeof own, MPI_BYTE, round.data(), sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0) {
      std::ranges::for_each(round, [&](const Tally& block) { total.add(block); });
      save(total, checkpoint);
    }
  }
  if (rank == 0) {
    report(total);
  }
}

void replay(u64 path) {
  const std::vector<float> prices = prices_of(Device::best(), path, 1);
  for (const float price : prices) {
    std::printf("%.9g\n", price);
  }
  std::printf("path %s pays %.17g\n", std::to_string(path).c_str(), payoff_of(prices));
}

bool is_count(const std::string& word) {
  return !word.empty() && word.size() < 15 && word.find_first_not_of("0123456789") == word.npos;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 3 && words[0] == "run" && is_count(words[1]) && std::stoull(words[1]) > 0) {
      run(std::stoull(words[1]), words[2]);
    } else if (words.size() == 2 && words[0] == "replay" && is_count(words[1])) {
      replay(std::stoull(words[1]));
    } else {
      throw std::runtime_error("usage: monte_carlo run BLOCKS CHECKPOINT | replay PATH");
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
