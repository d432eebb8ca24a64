#pragma once

#include <optional>
#include <string>

#include "variate/ir/passes/observer.hpp"

namespace variate::runtime {

/// If VARIATE_DUMP is set, this writes a program's IR there, and then the IR after each pass that
/// runs while it lives.
class PassDump {
 public:
  /// `goal` is the device or the target that the passes lead to.
  PassDump(const ir::Program& program, std::string_view goal);

 private:
  void write(std::string_view pass, const std::string& text);

  std::string stem_;
  int count_ = 0;
  std::optional<ir::PassObserver> observer_;
};

}  // namespace variate::runtime
