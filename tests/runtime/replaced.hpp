#pragma once

#include <type_traits>
#include <utility>

namespace variate::test {

/// While it lives, one function in a driver's table is another. It is how a test makes a device
/// fail.
template <class Function>
class Replaced {
 public:
  Replaced(Function* const& entry, std::type_identity_t<Function*> other)
      : entry_(const_cast<Function*&>(entry)), usual_(std::exchange(entry_, other)) {}
  Replaced(const Replaced&) = delete;
  Replaced& operator=(const Replaced&) = delete;
  ~Replaced() { entry_ = usual_; }

 private:
  Function*& entry_;
  Function* usual_;
};

/// For `Replaced`: a function of any arguments that gives that result.
template <auto result>
inline constexpr auto giving = [](auto... /*arguments*/) { return result; };

}  // namespace variate::test
