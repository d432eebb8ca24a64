#include "variate/ir/interpret/races.hpp"

#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"

namespace variate::ir {

RaceDetector::RaceDetector(const Program& program)
    : program_(program),
      shared_(program.shared.size()),
      buffers_(program.parameters.size()),
      is_watched_(program.parameters.size()) {
  const std::vector<Instruction>& instructions = program.kernel.instructions;
  for (const Instruction& load : instructions) {
    if (load.op == Op::load) {
      is_watched_[load.immediate] = program.parameters[load.immediate].access != Access::read;
    }
  }
  for (const Instruction& atomic : instructions) {
    if (atomic.op == Op::atomic) {
      is_watched_[atomic.immediate] = false;
    }
  }
}

void RaceDetector::begin_workgroup(u64 index) {
  workgroup_ = static_cast<u32>(index);
  for (std::vector<History>& array : shared_) {
    array.clear();
  }
}

void RaceDetector::note_read(const Instruction& access, u64 index) {
  if (History* history = history_of(access, index)) {
    check(access, index, history->change);
    // Another invocation's read is the one that a change of ours would race with.
    if (!is_concurrent(history->read)) {
      history->read = {&access, interval_, workgroup_, invocation_};
    }
  }
}

void RaceDetector::note_change(const Instruction& access, u64 index) {
  if (History* history = history_of(access, index)) {
    check(access, index, history->change);
    check(access, index, history->read);
    history->change = {&access, interval_, workgroup_, invocation_};
  }
}

RaceDetector::History* RaceDetector::history_of(const Instruction& access, u64 index) {
  const bool is_shared = uses_shared_array(access.op);
  if (!is_shared && !is_watched_[access.immediate]) {
    return nullptr;
  }
  std::vector<History>& array = (is_shared ? shared_ : buffers_)[access.immediate];
  if (index >= array.size()) {
    array.resize(index + 1);
  }
  return &array[index];
}

bool RaceDetector::is_concurrent(const Use& earlier) const {
  return earlier.access != nullptr &&
         (earlier.workgroup != workgroup_ ||
          (earlier.interval == interval_ && earlier.invocation != invocation_));
}

void RaceDetector::check(const Instruction& access, u64 index, const Use& earlier) const {
  if (!is_concurrent(earlier) ||
      (access.op == Op::atomic_shared && earlier.access->op == Op::atomic_shared)) {
    return;
  }
  const std::string& array = program_.array_name(access);
  const bool is_own_workgroup = earlier.workgroup == workgroup_;
  throw KernelError(
      access.where,
      fmt::format("this {} of element {} of {} races with the {} at {}:{} in another {}; {}",
                  info(access.op).name, index, in_quotes(array), info(earlier.access->op).name,
                  earlier.access->where.file, earlier.access->where.line,
                  is_own_workgroup ? "invocation" : "workgroup",
                  is_own_workgroup ? "call barrier() between them, or use atomics"
                                   : "write to another buffer, or use atomics"));
}

}  // namespace variate::ir
