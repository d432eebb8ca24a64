#include "tools/python/binding/index_reports.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::python {
namespace {

using runtime::Argument;
using SharedChecks = std::shared_ptr<const ir::CheckedProgram>;

/// Where one kernel reports on one GPU. It lies in the host's memory, so a look costs no wait.
struct Mailbox {
  SharedChecks checked;
  Device device;
  std::unique_ptr<runtime::Memory> memory;

  u32* words() const { return reinterpret_cast<u32*>(memory->host_data()); }
};

/// They are never freed, since a CUDA graph may replay a launch at any time.
struct Mailboxes {
  std::mutex mutex;
  std::vector<Mailbox> all;
  std::atomic<bool> has_any = false;
};

Mailboxes& mailboxes() {
  static auto& all = *new Mailboxes;
  return all;
}

Argument mailbox_for(const SharedChecks& checked, const Device& device) {
  const runtime::Backend& backend = runtime::backend_of(device);
  const std::scoped_lock lock(mailboxes().mutex);
  std::vector<Mailbox>& all = mailboxes().all;
  auto found = std::ranges::find_if(
      all, [&](const Mailbox& each) { return each.checked == checked && each.device == device; });
  if (found == all.end()) {
    const ir::DefaultFloatMode float_mode;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a Device shares a mutable back end.
    auto memory = const_cast<runtime::Backend&>(backend).allocate_on_host(sizeof(ir::BoundsReport));
    if (memory->host_data() == nullptr) {
      throw Error("this device cannot report a bad index; give the decorator checked=False");
    }
    std::ranges::fill(std::span(memory->host_data(), sizeof(ir::BoundsReport)), std::byte{});
    found = all.insert(all.end(), {checked, device, std::move(memory)});
    mailboxes().has_any = true;
  }
  return {.dtype = DType::u32,
          .owner = &backend,
          .memory = found->memory.get(),
          .size = ir::BoundsReport().size()};
}

void raise_if_noted(const ir::CheckedProgram& checked, const ir::BoundsReport& report,
                    const char* remark = "") {
  if (report[0] == 0) {
    return;
  }
  const ir::Instruction& access = checked.accesses.at(report[0] - 1);
  const auto outside = ir::axis_and_coordinate(report[1] | u64{report[2]} << 32);
  const i64 index = outside ? outside->second : static_cast<i32>(report[1]);
  const std::string axis = outside ? fmt::format("axis {} of ", outside->first) : "";
  const char* why = index < 0
                        ? "an index that is known only at run time does not count from the end"
                        : "a launch is rounded up to whole workgroups";
  throw std::out_of_range(fmt::format(
      "{}:{}: index {} is out of range for {}'{}' in the kernel '{}'{}; guard it with an if, as {}",
      access.where.file, access.where.line, index, axis, checked.program.array_name(access),
      checked.program.name(), remark, why));
}

}  // namespace

GuardedKernel::GuardedKernel(const ir::Program& program)
    : checked_(std::make_shared<const ir::CheckedProgram>(ir::add_bounds_checks(program, true))),
      kernel_(std::shared_ptr<const ir::Program>(checked_, &checked_->program)) {}

void GuardedKernel::launch(const Device& device, Extent invocations,
                           std::vector<Argument>& arguments, bool waits) const {
  ir::BoundsReport report{};
  const auto launch_with = [&](const Argument& words) {
    arguments.push_back(words);
    device.launch_with(kernel_, invocations, arguments);
  };
  try {
    if (device.info().kind == DeviceKind::cpu) {
      const auto address = reinterpret_cast<std::uintptr_t>(report.data());
      launch_with(runtime::buffer_at(device, address, DType::u32, report.size()).argument());
    } else if (waits) {
      const Buffer<u32> words = device.upload(std::vector<u32>(report.size()));
      launch_with(words.argument());
      words.read_bytes(std::as_writable_bytes(std::span(report)));
    } else {
      launch_with(mailbox_for(checked_, device));
    }
  } catch (const InputError&) {
    raise_if_noted(*checked_, report);  // A skipped load yields 0, on which a draw may fail.
    throw;
  }
  raise_if_noted(*checked_, report);
}

void raise_index_errors(const Device& device) {
  if (!mailboxes().has_any) {
    return;
  }
  const std::scoped_lock lock(mailboxes().mutex);
  for (const Mailbox& each : mailboxes().all) {
    if (std::atomic_ref(*each.words()).load(std::memory_order_relaxed) == 0) {
      continue;
    }
    if (each.device == device && !runtime::backend_of(device).is_recording()) {
      device.synchronize();  // Or the kernel might report again.
    }
    ir::BoundsReport report{};
    for (std::size_t k = report.size(); k-- > 0;) {
      report[k] = std::atomic_ref(each.words()[k]).exchange(0);
    }
    raise_if_noted(*each.checked, report, ", in an earlier launch");
  }
}

}  // namespace variate::python
