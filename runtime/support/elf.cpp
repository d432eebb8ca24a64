#include "variate/runtime/support/elf.hpp"

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

[[noreturn]] void refuse() {
  throw Error(
      "a compiled kernel is not a whole ELF file; run 'variate cache clear', or make its "
      "bundle again");
}

}  // namespace

Elf::Elf(std::string_view file)
    : file_(file),
      header_(records<Elf64_Ehdr>(0, 1).front()),
      sections_(records<Elf64_Shdr>(header_.e_shoff, header_.e_shnum)) {
  if (!file.starts_with(ELFMAG)) {
    refuse();
  }
}

const Elf64_Shdr& Elf::section(u64 number) const {
  if (number >= sections_.size()) {
    refuse();
  }
  return sections_[number];
}

std::string_view Elf::bytes_of(const Elf64_Shdr& section) const {
  return section.sh_type == SHT_NOBITS ? "" : slice(file_, section.sh_offset, section.sh_size);
}

std::vector<Elf::Symbol> Elf::symbols() const {
  std::vector<Symbol> all;
  for (const Elf64_Shdr& table : sections_) {
    if (table.sh_type != SHT_SYMTAB) {
      continue;
    }
    const std::string_view names = bytes_of(section(table.sh_link));
    for (const Elf64_Sym& entry : records_of<Elf64_Sym>(table)) {
      const std::string_view name = slice(names, entry.st_name, names.size() - entry.st_name);
      all.push_back({name.substr(0, name.find('\0')), entry});
    }
  }
  return all;
}

std::vector<Elf::Symbol> Elf::functions() const {
  std::vector<Symbol> all = symbols();
  std::erase_if(all, [](const Symbol& symbol) {
    return ELF64_ST_TYPE(symbol.entry.st_info) != STT_FUNC || symbol.entry.st_shndx == SHN_UNDEF;
  });
  return all;
}

std::string_view Elf::code_of(const Symbol& function) const {
  const Elf64_Shdr& home = section(function.entry.st_shndx);
  return slice(bytes_of(home), function.entry.st_value - home.sh_addr, function.entry.st_size);
}

std::string_view Elf::slice(std::string_view bytes, u64 offset, u64 size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    refuse();
  }
  return bytes.substr(offset, size);
}

}  // namespace variate::runtime
