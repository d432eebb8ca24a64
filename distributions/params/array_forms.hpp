#pragma once

#include <mutex>
#include <vector>

#include "variate/distributions/params/param.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// The buffers that have been made of one Array.
class ArrayForms {
 private:
  friend AnyBuffer array_in_form(const Array& array, ParamForm form, const Device& device);

  struct Entry {
    ParamForm form;
    AnyBuffer buffer;
  };

  /// A signal's handler may use the array while a form is being made.
  std::recursive_mutex mutex_;
  std::vector<Entry> entries_;
};

/// The array as a sampler reads it. It is made on first use, and lives as long as the array.
AnyBuffer array_in_form(const Array& array, ParamForm form, const Device& device);

}  // namespace variate::sampling
