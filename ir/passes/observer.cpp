#include "variate/ir/passes/observer.hpp"

#include <utility>

namespace variate::ir {
namespace {

thread_local const PassObserver* innermost = nullptr;

}  // namespace

PassObserver::PassObserver(Callback callback)
    : callback_(std::move(callback)), outer_(std::exchange(innermost, this)) {}

PassObserver::~PassObserver() {
  innermost = outer_;
}

Program after_pass(std::string_view pass, Program result) {
  for (const PassObserver* each = innermost; each != nullptr; each = each->outer_) {
    each->callback_(pass, result);
  }
  return result;
}

}  // namespace variate::ir
