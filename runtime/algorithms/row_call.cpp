#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/algorithms/steps.hpp"

namespace variate::runtime {

RowCall::RowCall(std::string_view algorithm, const Tensors& outputs, const Mapped& source,
                 std::size_t axes, InPlace in_place)
    : device_(outputs.front().buffer().device()),
      axes_(axes),
      rows_(outputs.front().shape().first(axes)),
      scratch_(device_) {
  check_operands(algorithm, {source, outputs, device_}, in_place);
  const Shape& shape = source.shape();
  if (shape.empty() && std::ranges::none_of(source.inputs(), &MapInput::tensor)) {
    throw InputError(
        fmt::format("{}: {} reads no tensor, so it has no shape; give it one with over()",
                    algorithm, in_quotes(source.function().name())));
  }
  if (axes > shape.size() || shape.first(axes) != rows_) {
    throw InputError(fmt::format(
        "{}: an output of shape {} does not start with the first axes of a source of shape {}; "
        "give it those that count the rows, and transpose the source to bring others there",
        algorithm, shape_text(outputs.front().shape()), shape_text(shape)));
  }
  for (std::size_t axis = axes; axis < shape.size(); ++axis) {
    length_ *= shape[axis];
  }
}

Tensors RowCall::temporaries(std::span<const DType> dtypes, u64 length, bool goes_across) {
  Shape shape = rows_;
  shape.push_back(length);
  Strides strides = row_major(goes_across ? rows_ : shape);
  if (goes_across) {
    strides.push_back(static_cast<i64>(count()));
  }
  Tensors tensors;
  tensors.reserve(dtypes.size());
  for (const DType dtype : dtypes) {
    tensors.emplace_back(scratch_.take(dtype, element_count(shape)), shape, strides);
  }
  return tensors;
}

Mapped RowCall::stored(const Mapped& source) {
  Tensors tensors = temporaries(source.dtypes(), length_);
  for (AnyTensor& tensor : tensors) {
    tensor = AnyTensor(tensor.buffer(), source.shape());
  }
  map(tensors, source);
  return zip(tensors);
}

Mapped RowCall::without_row_functions(const Mapped& source) {
  return source.profile().uses_row ? stored(source) : source;
}

Mapped RowCall::cheap(const Mapped& source) {
  return source.profile().is_cheap() ? without_row_functions(source) : stored(source);
}

void check_output_count(std::string_view algorithm, std::size_t outputs, const Mapped& source,
                        std::size_t least) {
  if (outputs < least || outputs > source.dtypes().size()) {
    throw InputError(
        fmt::format("{}: {} has {} results, but there are {} outputs; give one for each", algorithm,
                    in_quotes(source.function().name()), source.dtypes().size(), outputs));
  }
}

std::size_t row_axes_of(std::string_view algorithm, const Tensors& outputs) {
  if (outputs.front().shape().empty()) {
    throw InputError(fmt::format("{}: the output has no axis; give it one for the row", algorithm));
  }
  return outputs.front().shape().size() - 1;
}

void check_whole_rows(std::string_view algorithm, const Tensors& outputs, const RowCall& call) {
  if (const u64 length = outputs.front().shape().back(); length != call.length()) {
    throw InputError(fmt::format(
        "{}: the output's last axis has {} elements, but a row of the source has {}; give it "
        "the source's shape, or one axis for all of the source",
        algorithm, length, call.length()));
  }
}

}  // namespace variate::runtime
