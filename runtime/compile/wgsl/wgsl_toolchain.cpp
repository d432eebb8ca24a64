#include "variate/runtime/compile/wgsl/wgsl_toolchain.hpp"

#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/compile/toolchain/line_info.hpp"

namespace variate::runtime::wgsl {
namespace {

codegen::WgslModule print(const TargetRequest& request, ir::Tags tags) {
  return codegen::print_wgsl(request.program,
                             {.inexact = inexact_for(request.architecture), .tags = tags});
}

class WgslToolchain final : public Toolchain {
 public:
  std::string emit(const TargetRequest& request, ir::Tags tags) const override {
    return print(request, tags).text;
  }

  std::string emit_with_line_info(const TargetRequest& request) const override {
    return with_origin_comments(listing(request), "//");
  }

  Package package(const TargetRequest& request, const std::string& /*stem*/) const override {
    const codegen::WgslModule shader = print(request, ir::Tags::off);
    Package made = layout_of(shader);
    made.files = {{".wgsl", shader.text}};
    made.architecture = request.architecture;
    return made;
  }
};

}  // namespace

const Toolchain& toolchain() {
  static constexpr WgslToolchain only{};
  return only;
}

codegen::Inexact inexact_for(std::string_view architecture) {
  if (!architecture.empty() && architecture != "portable") {
    throw InputError(fmt::format(
        "WGSL has no architecture {}; leave that out for a GPU, or choose portable for any device",
        in_quotes(architecture)));
  }
  return architecture.empty() ? codegen::inexact_on_gpus : codegen::inexact_anywhere;
}

Package layout_of(const codegen::WgslModule& shader) {
  using Part = codegen::WordSource::Part;
  Package made{.target = "wgsl", .entry_point = shader.entry_point, .passed_as = "uniform_buffer"};
  made.append({.holds = "workgroups", .bytes = sizeof(u32)}, sizeof(u32));
  made.append({.holds = "zero", .bytes = sizeof(u32)}, sizeof(u32));
  for (const codegen::WordSource& word : shader.arguments) {
    const char* of_buffer = word.part == Part::size ? "size" : "offset";
    if (word.number == 0) {
      made.append({word.part == Part::value ? "value" : of_buffer, word.parameter, sizeof(u32)},
                  sizeof(u32));
    } else {
      made.fields.back().bytes += sizeof(u32);
    }
  }
  made.bindings = {{"uniform"}};
  for (const codegen::WgslModule::Buffer& buffer : shader.buffers) {
    made.bindings.push_back(
        {buffer.is_written ? "storage" : "read-only-storage", buffer.source.parameter});
  }
  if (!shader.tables.empty()) {
    const auto* bytes = reinterpret_cast<const char*>(shader.tables.data());
    made.bindings.push_back(
        {.type = "read-only-storage", .contents = {bytes, sizeof(u32) * shader.tables.size()}});
  }
  return made;
}

}  // namespace variate::runtime::wgsl
