#include "variate/distributions/fill/tuning/remembered_tuning.hpp"

#include <array>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "variate/distributions/fill/plan/label.hpp"
#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/cache/notes.hpp"

namespace variate::sampling {
namespace {

std::optional<Tuning> read_tuning(const std::string& subject) {
  const std::optional<std::string> note = runtime::read_note(subject);
  std::array<char, sizeof(Tuning)> bytes{};
  if (!note || note->size() != bytes.size()) {
    return std::nullopt;
  }
  std::memcpy(bytes.data(), note->data(), bytes.size());
  return std::bit_cast<Tuning>(bytes);
}

}  // namespace

std::optional<Tuning> RememberedTuning::on(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return entry_for(device).tuning;
}

bool RememberedTuning::set(const Device& device, const Tuning& tuning) {
  const std::scoped_lock lock(mutex_);
  entry_for(device).tuning = tuning;
  const auto bytes = std::bit_cast<std::array<char, sizeof(Tuning)>>(tuning);
  return runtime::write_note(subject(device), {bytes.data(), bytes.size()});
}

/// The key in the cache. It leaves out the device's number, so that one run serves identical cards.
std::string RememberedTuning::subject(const Device& device) const {
  const DeviceInfo& info = device.info();
  return fmt::format("tuning\n{}\n{}\n{}\n{}", info.name.substr(0, info.name.find(':')),
                     info.description, info.architecture, identity_);
}

RememberedTuning::Entry& RememberedTuning::entry_for(const Device& device) {
  for (Entry& entry : entries_) {
    if (entry.device == device) {
      return entry;
    }
  }
  // A bundle has only the tunings that it was made with, whatever this machine's autotuner found.
  const std::optional<Tuning> tuning = runtime::is_bundle_in_use()
                                           ? bundled_tuning(meaning_, usual_, device)
                                           : read_tuning(subject(device));
  entries_.push_back({device, tuning});
  return entries_.back();
}

}  // namespace variate::sampling
