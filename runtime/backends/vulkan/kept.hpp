#pragma once

#include <memory>
#include <optional>

#include "variate/runtime/backends/vulkan/context.hpp"

namespace variate::runtime::vulkan {

/// Holds a Vulkan resource. On an adopted device the context holds it too. So it outlives the
/// host's command buffers, and is destroyed before the host's device even if a user still has it.
template <class T>
class Kept {
 public:
  template <class... Arguments>
  explicit Kept(Context& context, const Arguments&... arguments)
      : context_(context), slot_(std::make_shared<std::optional<T>>()) {
    context.check_open();
    slot_->emplace(context, arguments...);
    context.keep({slot_, [](void* slot) { static_cast<std::optional<T>*>(slot)->reset(); }});
  }

  const T& operator*() const {
    context_.check_open();
    return **slot_;
  }
  const T* operator->() const { return &**this; }

 private:
  const Context& context_;
  std::shared_ptr<std::optional<T>> slot_;
};

}  // namespace variate::runtime::vulkan
