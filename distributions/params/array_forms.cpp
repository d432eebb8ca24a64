#include "variate/distributions/params/array_forms.hpp"

#include <cstring>

#include "variate/distributions/params/covariance.hpp"
#include "variate/distributions/params/logit_offset.hpp"
#include "variate/distributions/params/param_forms.hpp"
#include "variate/distributions/params/weight_tables.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/support/interrupt.hpp"

namespace variate::sampling {
namespace {

AnyBuffer upload_each(const Array& array, ParamForm form, const Device& device) {
  const std::size_t width = size_of(form.dtype);
  std::vector<std::byte> bytes(array.size() * width);
  for (u64 place = 0; place < array.size(); ++place) {
    runtime::Interruptible::poll_at(place);
    const u64 bits = number_in_form(array[place], form);
    std::memcpy(&bytes[place * width], &bits, width);
  }
  AnyBuffer buffer = device.empty(form.dtype, array.size());
  buffer.write_bytes(bytes);
  return buffer;
}

AnyBuffer upload(const Array& array, ParamForm form, const Device& device) {
  const ir::DefaultFloatMode float_mode;
  switch (form.kind) {
    case ParamForm::Kind::table: return device.upload(weight_table(array, form.method));
    case ParamForm::Kind::factor:
      return upload_each(covariance_factor(array), {ParamForm::Kind::nearest, form.dtype}, device);
    case ParamForm::Kind::logit:
      return upload_each(may_need_offset(array.dtype()) ? offset_logits(array) : array, form,
                         device);
    default: return upload_each(array, form, device);
  }
}

}  // namespace

AnyBuffer array_in_form(const Array& array, ParamForm form, const Device& device) {
  ArrayForms& forms = array.forms();
  const std::scoped_lock lock(forms.mutex_);
  for (const ArrayForms::Entry& entry : forms.entries_) {
    if (entry.form == form && entry.buffer.device() == device) {
      return entry.buffer;
    }
  }
  forms.entries_.push_back({form, upload(array, form, device)});
  return forms.entries_.back().buffer;
}

}  // namespace variate::sampling
