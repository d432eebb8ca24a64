#include "variate/runtime/backends/webgpu/pipeline.hpp"

#include "variate/ir/support/round_up.hpp"
#include "variate/runtime/support/excerpt.hpp"

namespace variate::runtime::webgpu {
namespace {

constexpr u64 workgroups_per_axis = 65535;

constexpr std::size_t leading_words = codegen::WgslModule::leading_words;

std::size_t argument_words(const codegen::WgslModule& source) {
  return round_up(leading_words + source.arguments.size(), 4);
}

}  // namespace

Pipeline::Pipeline(Context& context, codegen::WgslModule source)
    : context_(context),
      source_(std::move(source)),
      group_layout_(create_group_layout()),
      pipeline_(compile()),
      arguments_(
          context.create_buffer(4 * argument_words(source_), usage::uniform | usage::copy_target)),
      tables_(nullptr, api().release_buffer) {
  if (!source_.tables.empty()) {
    tables_ = context.create_buffer(4 * source_.tables.size(), usage::storage | usage::copy_target);
    context.write(tables_.get(), 0, std::as_bytes(std::span(source_.tables)));
    context.submit("copy to the device", [](Handle /*encoder*/) {});
  }
}

void Pipeline::launch(u64 workgroups, const Layout& layout) const {
  std::vector<u32> words(argument_words(source_));
  words[0] = static_cast<u32>(workgroups);
  for (std::size_t k = 0; k < source_.arguments.size(); ++k) {
    words[leading_words + k] = layout.word(source_.arguments[k]);
  }
  const Owned group = bind(layout);
  context_.write(arguments_.get(), 0, std::as_bytes(std::span(words)));

  const u64 rows = (workgroups - 1) / workgroups_per_axis + 1;
  const u64 columns = (workgroups - 1) / rows + 1;
  context_.submit("launch a kernel", [&](Handle encoder) {
    const Owned pass(api().begin_pass(encoder, nullptr), api().release_pass);
    api().set_pipeline(pass.get(), pipeline_.get());
    api().set_group(pass.get(), 0, group.get(), 0, nullptr);
    api().dispatch(pass.get(), static_cast<u32>(columns), static_cast<u32>(rows), 1);
    api().end_pass(pass.get());
  });
}

Owned Pipeline::create_group_layout() const {
  std::vector<LayoutEntry> entries;
  const auto add = [&](BindingType type) {
    entries.push_back({.binding = static_cast<u32>(entries.size()), .type = type});
  };
  add(BindingType::uniform);
  for (const codegen::WgslModule::Buffer& buffer : source_.buffers) {
    add(buffer.is_written ? BindingType::storage : BindingType::read_only_storage);
  }
  if (!source_.tables.empty()) {
    add(BindingType::read_only_storage);
  }
  const ListDescriptor<LayoutEntry> descriptor{.count = entries.size(), .items = entries.data()};
  Owned layout(api().create_group_layout(context_.device(), &descriptor),
               api().release_group_layout);
  context_.check("lay out a kernel's buffers");
  return layout;
}

Owned Pipeline::compile() const {
  const ShaderSource text{.code = view(source_.text)};
  const ShaderDescriptor shader_descriptor{.next = &text};
  const Owned shader(api().create_shader(context_.device(), &shader_descriptor),
                     api().release_shader);
  try {
    context_.check("compile " + source_.entry_point);
  } catch (const Error& error) {
    throw Error(with_excerpt(error.what(), "wgsl", source_.text));
  }
  Handle group = group_layout_.get();
  const ListDescriptor<Handle> layout_descriptor{.count = 1, .items = &group};
  const Owned layout(api().create_pipeline_layout(context_.device(), &layout_descriptor),
                     api().release_pipeline_layout);
  const PipelineDescriptor descriptor{
      .layout = layout.get(), .shader = shader.get(), .entry_point = view(source_.entry_point)};
  Owned pipeline(api().create_pipeline(context_.device(), &descriptor), api().release_pipeline);
  context_.check("compile " + source_.entry_point);
  return pipeline;
}

Owned Pipeline::bind(const Layout& layout) const {
  std::vector<GroupEntry> entries = {
      {.buffer = arguments_.get(), .size = 4 * argument_words(source_)}};
  // A binding cannot be empty.
  std::vector<Owned> stand_ins;
  for (const codegen::WgslModule::Buffer& buffer : source_.buffers) {
    entries.push_back(layout.binding(buffer.source));
    if (entries.back().buffer == nullptr) {
      stand_ins.push_back(context_.create_buffer(4, usage::storage));
      entries.back() = {.buffer = stand_ins.back().get(), .size = 4};
    }
  }
  if (tables_) {
    entries.push_back({.buffer = tables_.get(), .size = 4 * source_.tables.size()});
  }
  for (u32 k = 0; k < entries.size(); ++k) {
    entries[k].binding = k;
  }
  const GroupDescriptor descriptor{
      .layout = group_layout_.get(), .count = entries.size(), .entries = entries.data()};
  Owned group(api().create_group(context_.device(), &descriptor), api().release_group);
  context_.check("bind a kernel's buffers");
  return group;
}

}  // namespace variate::runtime::webgpu
