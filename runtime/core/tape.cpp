#include "variate/runtime/core/tape.hpp"

#include <utility>

namespace variate::runtime {
namespace {

thread_local Tape* recording = nullptr;

}  // namespace

Tape Tape::record(const std::function<void()>& work) {
  Tape tape;
  const auto restore = [outer = recording](Tape* /*own*/) { recording = outer; };
  const std::unique_ptr<Tape, decltype(restore)> scope(&tape, restore);
  recording = &tape;
  work();
  return tape;
}

Tape* Tape::current() {
  return recording;
}

void Tape::add(const Device& device, const Kernel& kernel, Extent invocations,
               std::span<const Argument> arguments) {
  add([=, kept = std::vector(arguments.begin(), arguments.end())] {
    device.launch_with(kernel, invocations, kept);
  });
}

void Tape::play() const {
  for (const auto& step : steps_) {
    step();
  }
}

}  // namespace variate::runtime
