#include "variate/codegen/spirv/memory.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

namespace variate::codegen::spirv {
namespace {

constexpr int word_bytes = 4;

/// A line's elements as memory holds them, moved `bytes` at a time. A SPIR-V vector has at most
/// four parts, so narrow elements are first packed into words.
class Transfer {
 public:
  Transfer(Code& code, const Place& place, int bytes)
      : code_(code), module_(code.module()), place_(place), bytes_(bytes) {
    const DType dtype = place.type.scalar;
    const int size = size_of(dtype);
    const int part_bytes = bytes == size ? size : std::max(size, word_bytes);
    element_ = module_.type(dtype == DType::boolean ? DType::u8 : dtype);
    part_ = part_bytes == size ? element_ : module_.type(DType::u32);
    elements_per_part_ = part_bytes / size;
    parts_per_access_ = bytes / part_bytes;
    if (part_bytes < word_bytes) {
      module_.require(fmt::format("StorageBuffer{}BitAccess", 8 * part_bytes));
    }
  }

  Id load(std::string_view name = {}) {
    Words elements;
    for (int k = 0; k < access_count(); ++k) {
      const Id vector = code_.value("OpLoad", access_type(), {pointer(k), memory_operands()});
      for (const Id& part : split(vector, part_, parts_per_access_)) {
        for (const Id& element : unpack(part)) {
          elements.push_back(from_stored(element));
        }
      }
    }
    return code_.make_line(place_.type, elements, name);
  }

  void store(const Id& value) {
    Words parts = code_.elements(place_.type, value);
    for (Id& element : parts) {
      element = to_stored(element);
    }
    if (elements_per_part_ > 1) {
      parts = gather(parts, element_, elements_per_part_);
      for (Id& part : parts) {
        part = code_.value("OpBitcast", part_, {part});
      }
    }
    const Words vectors = gather(parts, part_, parts_per_access_);
    for (int k = 0; k < access_count(); ++k) {
      code_.statement("OpStore", {pointer(k), vectors[k], memory_operands()});
    }
  }

 private:
  int access_count() const { return place_.type.width / (elements_per_part_ * parts_per_access_); }
  Id access_type() { return module_.vector(part_, parts_per_access_); }

  std::string memory_operands() const {
    return fmt::format("{}Aligned {}", place_.is_volatile ? "Volatile|" : "", bytes_);
  }

  Id pointer(int access) {
    Id address = place_.address;
    if (access > 0) {
      const Id offset = module_.constant(DType::u64, static_cast<u64>(access) * bytes_);
      address = code_.value("OpIAdd", module_.type(DType::u64), {address, offset});
    }
    return pointer_to(code_, address, access_type());
  }

  Words split(const Id& vector, const Id& type, int size) {
    Words scalars(size, vector);
    for (int k = 0; k < size && size > 1; ++k) {
      scalars[k] = code_.value("OpCompositeExtract", type, {vector, std::to_string(k)});
    }
    return scalars;
  }

  Words gather(const Words& scalars, const Id& type, int size) {
    if (size == 1) {
      return scalars;
    }
    Words vectors;
    for (auto first = scalars.begin(); first != scalars.end(); first += size) {
      vectors.push_back(
          code_.value("OpCompositeConstruct", module_.vector(type, size), {first, first + size}));
    }
    return vectors;
  }

  Words unpack(const Id& part) {
    if (elements_per_part_ == 1) {
      return {part};
    }
    const Id vector =
        code_.value("OpBitcast", module_.vector(element_, elements_per_part_), {part});
    return split(vector, element_, elements_per_part_);
  }

  Id byte(u64 number) { return module_.constant(DType::u8, number); }

  Id from_stored(const Id& element) {
    if (place_.type.scalar != DType::boolean) {
      return element;
    }
    const Id zero = byte(0);
    return code_.value("OpINotEqual", module_.type(DType::boolean), {element, zero});
  }

  Id to_stored(const Id& element) {
    return place_.type.scalar == DType::boolean
               ? code_.value("OpSelect", element_, {element, byte(1), byte(0)})
               : element;
  }

  Code& code_;
  Module& module_;
  const Place& place_;
  int bytes_;
  Id element_;
  Id part_;
  int elements_per_part_;
  int parts_per_access_;
};

bool needs_test(const Place& place) {
  return !place.is_aligned && vector_bytes(place.type) > size_of(place.type.scalar);
}

Id is_aligned(Code& code, const Place& place) {
  Module& module = code.module();
  const Id word = module.type(DType::u32);
  const Id low = code.value("OpUConvert", word, {place.address});
  const Id mask = module.constant(DType::u32, vector_bytes(place.type) - 1);
  const Id excess = code.value("OpBitwiseAnd", word, {low, mask});
  const Id zero = module.constant(DType::u32, 0);
  return code.value("OpIEqual", module.type(DType::boolean), {excess, zero}, "is_aligned");
}

}  // namespace

int vector_bytes(Type type) {
  const int bytes = std::gcd(type.width * size_of(type.scalar), 16);
  return bytes < word_bytes ? size_of(type.scalar) : bytes;
}

Id address_of(Code& code, const Id& base, const Id& index, int bytes) {
  const Id type = code.module().type(DType::u64);
  const Id offset = code.value("OpIMul", type, {index, code.module().constant(DType::u64, bytes)});
  return code.value("OpIAdd", type, {base, offset});
}

Id pointer_to(Code& code, const Id& address, const Id& type) {
  return code.value("OpConvertUToPtr", code.module().pointer("PhysicalStorageBuffer", type),
                    {address});
}

Id load(Code& code, const Place& place, std::string_view name) {
  if (!needs_test(place)) {
    return Transfer(code, place, vector_bytes(place.type)).load(name);
  }
  const Id line = code.local(place.type);
  const auto load_by = [&](int bytes) {
    code.statement("OpStore", {line, Transfer(code, place, bytes).load()});
  };
  code.branch(
      is_aligned(code, place), [&] { load_by(vector_bytes(place.type)); },
      [&] { load_by(size_of(place.type.scalar)); });
  return code.value("OpLoad", code.module().type(place.type), {line}, name);
}

void store(Code& code, const Place& place, const Id& value) {
  const auto as_vectors = [&] { Transfer(code, place, vector_bytes(place.type)).store(value); };
  const auto as_elements = [&] { Transfer(code, place, size_of(place.type.scalar)).store(value); };
  if (needs_test(place)) {
    code.branch(is_aligned(code, place), as_vectors, as_elements);
  } else {
    as_vectors();
  }
}

}  // namespace variate::codegen::spirv
