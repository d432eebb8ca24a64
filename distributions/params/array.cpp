#include "variate/distributions/params/array.hpp"

#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "variate/distributions/params/array_forms.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

template <class T>
T element(const void* elements, u64 place) {
  return static_cast<const T*>(elements)[place];
}

}  // namespace

struct Array::Contents {
  std::shared_ptr<const void> elements;
  DType dtype = DType::f64;
  u64 size = 0;
  Shape shape;
  Number least = std::numeric_limits<Number>::infinity();
  Number greatest = -std::numeric_limits<Number>::infinity();
  bool is_whole = true;
  sampling::ArrayForms forms;
};

void Array::adopt(std::shared_ptr<const void> elements, DType dtype, u64 size, const Shape& shape) {
  if (element_count(shape) != size) {
    throw InputError(fmt::format("an array of shape {} needs {} numbers, not {}", shape_text(shape),
                                 element_count(shape), size));
  }
  const ir::DefaultFloatMode float_mode;
  contents_ = std::make_shared<Contents>();
  Contents& contents = *contents_;
  contents.elements = std::move(elements);
  contents.dtype = dtype;
  contents.size = size;
  contents.shape = shape;
  for (u64 place = 0; place < size; ++place) {
    const Number x = (*this)[place];
    if (std::isnan(x)) {
      contents.least = contents.greatest = x;
      contents.is_whole = false;
      return;
    }
    contents.least = std::min(contents.least, x);
    contents.greatest = std::max(contents.greatest, x);
    contents.is_whole = contents.is_whole && (!is_float(dtype) || x == std::floor(x));
  }
}

Number Array::operator[](u64 place) const {
  const void* elements = contents_->elements.get();
  switch (contents_->dtype) {
    case DType::f64: return element<double>(elements, place);
    case DType::f32: return element<float>(elements, place);
    case DType::f16: return to_float(element<f16>(elements, place));
    case DType::bf16: return to_float(element<bf16>(elements, place));
    case DType::i8: return element<i8>(elements, place);
    case DType::i16: return element<i16>(elements, place);
    case DType::i32: return element<i32>(elements, place);
    case DType::i64: return element<i64>(elements, place);
    case DType::u16: return element<u16>(elements, place);
    case DType::u32: return element<u32>(elements, place);
    case DType::u64: return element<u64>(elements, place);
    default: return element<u8>(elements, place);
  }
}

DType Array::dtype() const {
  return contents_->dtype;
}

const Shape& Array::shape() const {
  return contents_->shape;
}

u64 Array::size() const {
  return contents_->size;
}

Number Array::least() const {
  return contents_->least;
}

Number Array::greatest() const {
  return contents_->greatest;
}

bool Array::is_whole() const {
  return contents_->is_whole;
}

sampling::ArrayForms& Array::forms() const {
  return contents_->forms;
}

}  // namespace variate
