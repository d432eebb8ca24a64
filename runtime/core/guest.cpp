#include "variate/runtime/core/guest.hpp"

namespace variate {
namespace {

thread_local const Guest* innermost = nullptr;

}  // namespace

Guest::Guest(const Device& device, const Host& host)
    : device_(device), backend_(&runtime::backend_of(device)), host_(host), outer_(innermost) {
  innermost = this;
}

Guest::~Guest() {
  const Guest** link = &innermost;
  while (*link != nullptr && *link != this) {
    link = &(*link)->outer_;
  }
  if (*link == this) {
    *link = outer_;
  }
}

const Host* runtime::host_of(const Backend& backend) {
  for (const Guest* guest = innermost; guest != nullptr; guest = guest->outer_) {
    if (guest->backend_ == &backend) {
      return &guest->host_;
    }
  }
  return nullptr;
}

}  // namespace variate
