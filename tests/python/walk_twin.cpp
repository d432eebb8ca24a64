// The kernel `walk` of test_kernel_launch.py, in C++. It writes the bytes of its results, and to
// the standard error the seconds of a warm launch.
//
//     walk_twin DEVICE COUNT

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <variate/variate.hpp>

using namespace variate;

namespace {

void run(const std::vector<std::string>& arguments) {
  const Kernel walk("walk", [](Out<float> ends, KeyArg key, Value<float> barrier) {
    const Value<u64> path = global_index();
    return_if(path >= ends.size());
    RandomStream rng(key, path);
    Var<float> x(0);
    for_<i32>(0, 50, [&](Value<i32>) {
      const Value<float> step = rng.next<float>(Uniform{.low = -1, .high = 1});
      const Value<i32> gain = rng.next<i32>(Integers{.low = 1, .high = 3});
      x += step * cast<float>(gain);
      break_if(x > barrier);
    });
    ends[path] = x;
  });
  const Device device = Device::open(arguments.at(0));
  const Buffer<float> ends = device.empty<float>(std::stoull(arguments.at(1)));
  const auto launch = [&] { device.launch(walk, ends.size(), ends, Key{.seed = 42}, 3.0F); };
  launch();
  std::cerr << device.time(launch) << '\n';
  const std::vector<float> values = ends.read();
  std::cout.write(reinterpret_cast<const char*>(values.data()),
                  static_cast<std::streamsize>(ends.size_bytes()));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
