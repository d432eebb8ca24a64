#pragma once

#include <string_view>
#include <vector>

#include <elf.h>

#include "variate/ir/core/type.hpp"

namespace variate::runtime {

/// A view of a little-endian ELF64 file: a cubin, an AMD code object or an object file. An offset
/// or a size that points outside the file throws an Error.
class Elf {
 public:
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
  };

  explicit Elf(std::string_view file);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const Elf64_Shdr& section(u64 number) const;
  std::string_view bytes_of(const Elf64_Shdr& section) const;

  template <class Record>
  std::vector<Record> records_of(const Elf64_Shdr& section) const {
    return records<Record>(section.sh_offset, section.sh_size / sizeof(Record));
  }

  /// In the order of the symbol table.
  std::vector<Symbol> symbols() const;
  /// The functions that it defines.
  std::vector<Symbol> functions() const;
  std::string_view code_of(const Symbol& function) const;

 private:
  template <class Record>
  std::vector<Record> records(u64 offset, u64 count) const {
    const std::string_view bytes = slice(file_, offset, count * sizeof(Record));
    std::vector<Record> all(count);
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
    return all;
  }

  static std::string_view slice(std::string_view bytes, u64 offset, u64 size);

  std::string_view file_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace variate::runtime
