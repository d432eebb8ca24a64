#pragma once

#include <functional>
#include <string_view>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// A scope guard whose callback sees the result of each pass that runs on this thread.
class PassObserver {
 public:
  using Callback = std::function<void(std::string_view pass, const Program& result)>;

  explicit PassObserver(Callback callback);
  ~PassObserver();
  PassObserver(const PassObserver&) = delete;
  PassObserver& operator=(const PassObserver&) = delete;

 private:
  friend Program after_pass(std::string_view pass, Program result);

  Callback callback_;
  const PassObserver* outer_;
};

/// Shows a pass's result to the observers, and returns it.
Program after_pass(std::string_view pass, Program result);

}  // namespace variate::ir
