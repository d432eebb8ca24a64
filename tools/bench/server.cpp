// Runs Variate and the peers that are native libraries, for compare.py, which takes turns between
// them and its own. Its arguments are a device and perhaps an architecture. It answers each line of
// its input with one line:
//
//   open COUNT DTYPE MATH ENGINE DIST [NAME=VALUE]...
//                             LIBRARY:SETTING of each contender, with tabs
//   fastest WORDS_OF_OPEN     the same on a CPU, with each fast engine and method of each library
//   time CONTENDER REPEATS    seconds
//   moments CONTENDER         the count, the mean and the deviation
//   tune SECONDS              the best's gain on the default, and the best
//   ready WORDS_OF_OPEN       seconds until the kernel is loaded
//   copies WORDS_OF_OPEN      the same for COUNT copies of the sampler
//   call                      seconds for a small fill and a bare launch
//   catalogue                 what `variate list --json` prints, on one line
//   device                    its description

#include <cstring>
#include <iostream>
#include <iterator>
#include <optional>
#include <sstream>

#include <fmt/format.h>

#include "tools/bench/latency.hpp"
#include "tools/bench/own_work.hpp"
#include "tools/cli/commands/timing.hpp"
#include "tools/cli/input/params.hpp"
#include "variate/distributions/export/catalogue_json.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::bench {
namespace {

using Words = std::vector<std::string>;

/// The distribution with `method=table`, or nothing if it refuses that.
std::optional<Distribution> by_table(Words named) {
  named.emplace_back("method=table");
  try {
    return cli::parse_distribution(named);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

class Server {
 public:
  Server(const std::string& device, const std::string& architecture)
      : device_(Device::open(device, {.threads = 1, .architecture = architecture})),
        architecture_(architecture) {
    // Loads the compiler now, so that no kernel's time includes that.
    device_.empty<u8>(1).fill(0);
  }

  std::string answer(const Words& words) {
    const std::string& command = words.at(0);
    if (command == "open") {
      return open(parse_work(words), words.at(5) == "dropout");
    }
    if (command == "fastest") {
      return open_fastest(words);
    }
    if (command == "ready") {
      return fmt::to_string(time_until_ready(parse_work(words)));
    }
    if (command == "copies") {
      return fmt::to_string(time_until_ready(parse_work(words), std::stoi(words.at(1))));
    }
    if (command == "time") {
      return fmt::to_string(contenders_.at(std::stoi(words.at(1))).trial(std::stoi(words.at(2))));
    }
    if (command == "moments") {
      const cli::Moments moments = contenders_.at(std::stoi(words.at(1))).output();
      return fmt::format("{} {} {}", moments.count, moments.mean, moments.deviation());
    }
    if (command == "tune") {
      const TuneResult result = tune_(std::stod(words.at(1)));
      return fmt::format("{} {}", result.usual_seconds / result.best_seconds,
                         cli::tuning_text(result.best));
    }
    if (command == "call") {
      return fmt::format("{} {}", time_small_call(device_), time_bare_launch(device_));
    }
    if (command == "catalogue") {
      std::string json = sampling::catalogue_json(catalogue());
      std::erase(json, '\n');
      return json;
    }
    return device_.info().description;
  }

 private:
  Work parse_work(const Words& words) {
    contenders_.clear();
    const u64 count = std::stoull(words.at(1));
    if (words.at(5) == "categorical") {
      return categorical_work(device_, std::max<u64>(count, 1 << 16));
    }
    const Words named =
        words.at(5) == "dropout" ? Words{"uniform"} : Words(words.begin() + 5, words.end());
    return {cli::parse_distribution(named),
            device_.empty(parse_dtype(words.at(2)), count),
            {.engine = find_engine(words.at(4)),
             .math = words.at(3) == "fast" ? Math::fast : Math::exact}};
  }

  std::string open(const Work& work, bool is_dropout) {
    const OwnWork own = is_dropout ? own_dropout(device_, work.out.size()) : own_fill(work);
    tune_ = own.tune;
    contenders_ = {own.contender};
    if (!is_dropout && work.family() != "categorical") {
      add_peers(work);
    }
    return contender_names();
  }

  std::string open_fastest(const Words& words) {
    Work work = parse_work(words);
    work.takes_any_engine = true;
    contenders_ = own_variants(work, "default");
    if (const std::optional<Distribution> tabled = by_table({words.begin() + 5, words.end()})) {
      add(own_variants({*tabled, work.out}, "table"));
    }
    add_memset_and_mkl(work);
    return contender_names();
  }

  std::string contender_names() const {
    Words names;
    for (const Contender& contender : contenders_) {
      names.push_back(contender.library + ":" + contender.name);
    }
    return fmt::to_string(fmt::join(names, "\t"));
  }

  void add(const Contenders& more) { std::ranges::copy(more, std::back_inserter(contenders_)); }

  void add_peers(const Work& work) {
    if (device_.info().kind != DeviceKind::cpu) {
      for (const auto& plain_fill : cli::plain_fills(work.out)) {
        add({{"plain", "16-byte stores", cli::timed_on(device_, plain_fill)}});
      }
#ifdef VARIATE_HAS_CURAND
      add(device_.info().name == "cuda:0" ? curand_peers(work) : Contenders());
#endif
      return;
    }
    const Device two = Device::open("cpu", {.threads = 2, .architecture = architecture_});
    add({own_fill({work.distribution, two.empty(work.out.dtype(), work.out.size()), work.options})
             .contender});
    contenders_.back().library = "two cores";
    add(std_peers(work));
    add_memset_and_mkl(work);
  }

  void add_memset_and_mkl(const Work& work) {
    const auto set = [out = work.out] { std::memset(out.host_data(), 1, out.size_bytes()); };
    add({{"plain", "memset", cli::timed_on(device_, set)}});
#ifdef VARIATE_HAS_MKL
    add(mkl_peers(work));
#endif
  }

  Device device_;
  std::string architecture_;
  Contenders contenders_;
  std::function<TuneResult(double)> tune_;
};

}  // namespace
}  // namespace variate::bench

int main(int argc, char** argv) {
  try {
    variate::bench::Server server(argc > 1 ? argv[1] : "cpu", argc > 2 ? argv[2] : "");
    for (std::string line; std::getline(std::cin, line);) {
      std::istringstream words(line);
      std::cout << server.answer({std::istream_iterator<std::string>(words), {}}) << '\n'
                << std::flush;
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench_server: " << error.what() << '\n';
    return 1;
  }
}
