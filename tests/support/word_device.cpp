#include "tests/support/word_device.hpp"

namespace variate::test {
namespace {

using runtime::Argument;
using runtime::Backend;
using Part = codegen::WordSource::Part;

u64 end_of(const Argument& argument) {
  return (argument.offset + argument.size * size_of(argument.dtype) + 3) / 4 * 4;
}

class WordExecutable final : public runtime::Executable {
 public:
  WordExecutable(Backend& inner, ir::Program program, u32 page_bytes)
      : inner_(inner), program_(std::move(program)), page_bytes_(page_bytes) {}

  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    codegen::Placement placement{.page_bytes = page_bytes_};
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (const u64 end = end_of(arguments[k]); end > page_bytes_) {
        placement.regions.push_back({{k}, static_cast<u32>((end - 1) / page_bytes_ + 1)});
      }
    }
    const codegen::LegalProgram words = codegen::legalize(program_, only_words, placement);
    std::vector<Argument> given;
    for (const codegen::WordSource& source : words.sources) {
      given.push_back(word_argument(source, arguments[source.parameter]));
      given.back().dtype = words.program.parameters[given.size() - 1].dtype;
    }
    inner_.load(words.program)->launch(workgroups, given);
  }

 private:
  Argument word_argument(const codegen::WordSource& source, const Argument& whole) const {
    const auto word = [&](u64 bits) { return static_cast<u32>(bits >> (32 * source.number)); };
    const u64 begin = u64{source.number} * page_bytes_;
    switch (source.part) {
      case Part::value: return {.bits = word(whole.bits)};
      case Part::size: return {.bits = word(whole.size)};
      case Part::offset: return {.bits = whole.offset / size_of(whole.dtype)};
      case Part::page: break;
    }
    return {.owner = &inner_,
            .memory = whole.memory,
            .offset = begin,
            .size = std::min<u64>(end_of(whole) - begin, page_bytes_) / 4};
  }

  Backend& inner_;
  ir::Program program_;
  u32 page_bytes_;
};

class WordBackend final : public Backend {
 public:
  WordBackend(std::shared_ptr<Backend> inner, u32 page_bytes)
      : inner_(std::move(inner)), info_(inner_->info()), page_bytes_(page_bytes) {
    info_.name = "words";
    info_.has_f64 = false;
  }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<runtime::Memory> allocate(u64 bytes) override {
    return inner_->allocate((bytes + 3) / 4 * 4);
  }

  std::unique_ptr<runtime::Executable> load(const ir::Program& program) override {
    return std::make_unique<WordExecutable>(*inner_, program, page_bytes_);
  }

  void synchronize() override { inner_->synchronize(); }

 private:
  std::shared_ptr<Backend> inner_;
  DeviceInfo info_;
  u32 page_bytes_;
};

}  // namespace

Device lowered_to_words(std::shared_ptr<Backend> inner, u32 page_bytes) {
  return Device(std::make_shared<WordBackend>(std::move(inner), page_bytes));
}

}  // namespace variate::test
