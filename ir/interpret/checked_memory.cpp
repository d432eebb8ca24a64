#include "variate/ir/interpret/checked_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/passes/bounds_checks.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {

static_assert(std::endian::native == std::endian::little, "elements are copied as low bytes");

CheckedMemory::CheckedMemory(const Program& program, std::span<const Binding> bindings)
    : program_(program), bindings_(bindings), races_(program) {
  for (const SharedArray& array : program.shared) {
    shared_.emplace_back(array.size);
  }
}

void CheckedMemory::begin_workgroup(u64 index) {
  races_.begin_workgroup(index);
  for (std::vector<std::optional<u64>>& array : shared_) {
    std::ranges::fill(array, std::nullopt);
  }
}

u64 CheckedMemory::load(const Instruction& access, u64 index, int offset) {
  if (uses_shared_array(access.op)) {
    index += offset;
    if (const std::optional<u64> bits = in_shared(access, index)) {
      if (access.op == Op::load_shared) {
        races_.note_read(access, index);
      }
      return *bits;
    }
    throw KernelError(access.where,
                      fmt::format("element {} of the shared array {} is read before it is written; "
                                  "write it, and call barrier() in between",
                                  index, in_quotes(program_.shared[access.immediate].name)));
  }
  const std::span<std::byte> element = in_buffer(access, index, offset);
  races_.note_read(access, index + offset);
  u64 bits = 0;
  std::memcpy(&bits, element.data(), element.size());
  return access.type.scalar == DType::boolean ? u64{bits != 0} : bits;
}

void CheckedMemory::store(const Instruction& access, u64 index, int offset, u64 bits) {
  if (uses_shared_array(access.op)) {
    index += offset;
    if (std::exchange(in_shared(access, index), bits) != bits) {
      races_.note_change(access, index);
    }
    return;
  }
  const std::span<std::byte> element = in_buffer(access, index, offset);
  if (std::memcmp(element.data(), &bits, element.size()) != 0) {
    races_.note_change(access, index + offset);
  }
  std::memcpy(element.data(), &bits, element.size());
}

u64 CheckedMemory::update(const Instruction& atomic, u64 index, u64 value, u64 expected) {
  const u64 old = load(atomic, index, 0);
  store(atomic, index, 0, evaluate_atomic(atomic.atomic, atomic.type.scalar, old, value, expected));
  return old;
}

std::span<std::byte> CheckedMemory::in_buffer(const Instruction& access, u64 index,
                                              int offset) const {
  const Binding& buffer = bindings_[access.immediate];
  const Parameter& parameter = program_.parameters[access.immediate];
  if (index >= buffer.size || index + offset >= buffer.size) {
    throw out_of_range(program_, access, std::max(index, buffer.size), buffer.size);
  }
  const std::size_t size = size_of(parameter.dtype);
  std::byte* first = static_cast<std::byte*>(buffer.data) + index * size;
  if (access.is_aligned) {
    const Type line =
        access.op == Op::load ? access.type : program_.kernel[access.operands[1]].type;
    if (reinterpret_cast<std::uintptr_t>(first) % line_alignment(line) != 0) {
      throw InternalError(fmt::format("the line at element {} of {} is not aligned as promised",
                                      index, in_quotes(parameter.name)));
    }
  }
  return {first + offset * size, size};
}

std::optional<u64>& CheckedMemory::in_shared(const Instruction& access, u64 index) {
  const SharedArray& array = program_.shared[access.immediate];
  if (index >= array.size) {
    throw out_of_range(program_, access, index, array.size);
  }
  return shared_[access.immediate][index];
}

}  // namespace variate::ir
