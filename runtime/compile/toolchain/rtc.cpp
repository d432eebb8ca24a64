#include "variate/runtime/compile/toolchain/rtc.hpp"

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/support/excerpt.hpp"

namespace variate::runtime {

Rtc::Rtc(SharedLibrary library, std::string title, std::string prefix)
    : library_(std::move(library)), title_(std::move(title)), prefix_(std::move(prefix)) {}

std::string Rtc::compile(std::string_view kernel_name, std::string_view source,
                         const char* file_name, const std::vector<std::string>& options,
                         const std::string& output, std::string* log) const {
  const ir::DefaultFloatMode float_mode;  // Constants are folded with the host's arithmetic.
  Program program = nullptr;
  const std::string text(source);
  check(create_(&program, text.c_str(), file_name, 0, nullptr, nullptr));
  const std::unique_ptr<Program, Result (*)(Program*)> owner(&program, destroy_);

  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), [](const auto& each) { return each.c_str(); });
  const Result result = compile_(program, static_cast<int>(arguments.size()), arguments.data());
  if (result != 0) {
    throw Error(fmt::format(
        "{} cannot compile the kernel '{}' ({}); VARIATE_DUMP=FOLDER saves its source\n{}", title_,
        kernel_name, error_string_(result),
        with_excerpt(without_terminator(read(program, "ProgramLog")), file_name, source)));
  }
  if (log != nullptr) {
    *log = without_terminator(read(program, "ProgramLog"));
  }
  return read(program, output);
}

void Rtc::check(Result result) const {
  if (result != 0) {
    throw Error(fmt::format("{} failed with {}", title_, error_string_(result)));
  }
}

std::string Rtc::read(Program program, const std::string& output) const {
  const std::string getter = prefix_ + "Get" + output;
  std::size_t size = 0;
  check(library_.get<GetSize>(getter + "Size")(program, &size));
  std::string bytes(size, '\0');
  check(library_.get<GetBytes>(getter)(program, bytes.data()));
  return bytes;
}

std::string without_terminator(const std::string& text) {
  return text.substr(0, text.find('\0'));
}

}  // namespace variate::runtime
