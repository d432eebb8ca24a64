// A bundle's file is the magic line, the version, the size of the whole file, the entries, and a
// hash of all that in hexadecimal. An entry is the strings in `fields`, each after its length. A
// number is 8 bytes, the lowest first.
//
// The version also stands for the way that machine code is called. A release reads all older ones.

#include "variate/runtime/compile/bundle/file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::runtime {
namespace {

constexpr std::string_view magic = "Variate bundle\n\n";
constexpr u64 version = 1;
constexpr std::size_t header_bytes = magic.size() + 2 * sizeof(u64);
constexpr std::size_t hash_digits = 32;
constexpr u64 most_gibibytes = 4;

constexpr std::array fields = {&BundledKernel::name,      &BundledKernel::architecture,
                               &BundledKernel::ir_hash,   &BundledKernel::label,
                               &BundledKernel::interface, &BundledKernel::entry_point,
                               &BundledKernel::slots,     &BundledKernel::binary};

std::string encoded(u64 number) {
  std::string bytes;
  for (std::size_t k = 0; k < sizeof number; ++k) {
    bytes += static_cast<char>(number >> (8 * k));
  }
  return bytes;
}

[[noreturn]] void refuse_damaged(const std::string& subject, std::string_view reason) {
  throw InputError(fmt::format("{} is damaged: {}; copy or make it again", subject, reason));
}

class Reader {
 public:
  Reader(std::string_view bytes, std::string subject)
      : rest_(bytes), subject_(std::move(subject)) {}

  bool is_done() const { return rest_.empty(); }

  std::string_view take(u64 size) {
    if (size > rest_.size()) {
      refuse_damaged(subject_, "it is cut short");
    }
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  u64 number() {
    u64 value = 0;
    int shift = 0;
    for (const char byte : take(sizeof value)) {
      value |= u64{static_cast<u8>(byte)} << std::exchange(shift, shift + 8);
    }
    return value;
  }

  std::string text() { return std::string(take(number())); }

 private:
  std::string_view rest_;
  std::string subject_;
};

/// Returns the size that the file should have.
u64 check_header(std::string_view bytes, const std::string& subject) {
  if (!bytes.starts_with(magic)) {
    throw InputError(subject + " does not start as a bundle does; make one with 'variate bundle'");
  }
  Reader reader(bytes.substr(magic.size()), subject);
  if (const u64 found = reader.number(); found != version) {
    throw InputError(
        fmt::format("{} has version {}, and this Variate reads only {}; update Variate, or make it "
                    "again with this one",
                    subject, found, version));
  }
  const u64 size = reader.number();
  if (size > most_gibibytes << 30) {
    refuse_damaged(subject, fmt::format("it claims to be more than {} GiB", most_gibibytes));
  }
  return size;
}

/// This stops early if the file is no bundle, since it may have no end, like /dev/zero.
std::string read_file(const std::string& path, const std::string& subject) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(piece, 0, std::fread(piece.data(), 1, piece.size(), file.get()));
    if (bytes.size() >= header_bytes && bytes.size() > check_header(bytes, subject)) {
      break;
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", subject, std::strerror(errno)));
  }
  return bytes;
}

}  // namespace

std::string serialize_bundle(const BundledKernels& kernels) {
  std::string body;
  for (const auto& kernel : kernels) {
    for (const auto field : fields) {
      const std::string& text = (*kernel).*field;
      body += encoded(text.size()) + text;
    }
  }
  const std::string hashed = std::string(magic) + encoded(version) +
                             encoded(header_bytes + body.size() + hash_digits) + body;
  return hashed + hash_of(hashed).hex();
}

BundledKernels parse_bundle(std::string_view bytes, const std::string& subject) {
  const u64 size = check_header(bytes, subject);
  if (size != bytes.size() || size < header_bytes + hash_digits) {
    refuse_damaged(subject, size > bytes.size() ? "it is cut short" : "it is longer than it says");
  }
  const std::string_view hashed = bytes.substr(0, size - hash_digits);
  if (hash_of(hashed).hex() != bytes.substr(hashed.size())) {
    refuse_damaged(subject, "its checksum is wrong");
  }
  BundledKernels kernels;
  for (Reader reader(hashed.substr(header_bytes), subject); !reader.is_done();) {
    BundledKernel kernel;
    for (const auto field : fields) {
      kernel.*field = reader.text();
    }
    kernels.push_back(std::make_shared<const BundledKernel>(std::move(kernel)));
  }
  return kernels;
}

BundledKernels read_bundle(const std::string& path) {
  const std::string subject = "the bundle " + in_quotes(path);
  return parse_bundle(read_file(path, subject), subject);
}

}  // namespace variate::runtime
