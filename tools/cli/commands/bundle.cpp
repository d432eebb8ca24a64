#include "variate/runtime/inspect/bundle.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/input/numbers.hpp"
#include "tools/cli/input/request.hpp"
#include "tools/cli/output/output_file.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

/// Each item of an option's list, or else the option's absence.
std::vector<Arguments::Text> each_of(const Arguments::Text& list) {
  if (!list) {
    return {std::nullopt};
  }
  const std::vector<std::string_view> items = split_at(',', *list);
  return {items.begin(), items.end()};
}

/// Each word that is no parameter starts another distribution, which comes in each dtype and size.
std::vector<FillSpec> fills_of(const Arguments& arguments) {
  std::vector<std::vector<std::string>> groups(1);
  for (const std::string& word : arguments.words) {
    if (!groups.back().empty() && word.find('=') == std::string::npos) {
      groups.emplace_back();
    }
    groups.back().push_back(word);
  }
  std::vector<FillSpec> fills;
  for (const std::vector<std::string>& words : groups) {
    for (const Arguments::Text& dtype : each_of(arguments.dtype)) {
      for (const Arguments::Text& size : each_of(arguments.size)) {
        Arguments one = arguments;
        one.words = words;
        one.dtype = dtype;
        one.size = size;
        fills.push_back(fill_spec(one));
      }
    }
  }
  return fills;
}

/// `sample` cuts an array into chunks, each a range along one axis with all of the later ones. A
/// chunk's kernel depends on that axis, and of the range only on whether its length is 1. So the
/// array, its first row, that row's first row and so on have every kernel that a chunk may need.
void fill_with_first_rows(const Device& device, const FillSpec& whole) {
  const AnyBuffer buffer = device.empty(whole.dtype, element_count(whole.shape));
  fill(AnyTensor(buffer, whole.shape), whole.distribution, whole.key, whole.options);
  FillOptions options = whole.options;
  options.shard = {whole.shape, whole.shape};
  std::ranges::fill(options.shard.origin, 0);
  Shape part = whole.shape;
  for (std::size_t axis = 0; buffer.size() > 0 && axis < part.size(); ++axis) {
    part[axis] = 1;
    fill(AnyTensor(buffer.slice(0, element_count(part)), part), whole.distribution, whole.key,
         options);
  }
}

bool has_more_than_show(const Arguments& given) {
  const std::array options = {given.architecture,
                              given.output,
                              given.size,
                              given.seed,
                              given.stream,
                              given.first,
                              given.engine,
                              given.dtype,
                              given.math,
                              given.line_size,
                              given.values_per_thread,
                              given.unroll,
                              given.workgroup_size};
  return !given.words.empty() || std::ranges::any_of(options, &Arguments::Text::has_value);
}

std::string contents_of(const Bundle& bundle) {
  std::string text;
  for (const Bundle::Entry& entry : bundle.entries()) {
    text += fmt::format("{:<12} {:<36} {:>9} bytes\n", in_quotes(entry.architecture),
                        in_quotes(entry.name), entry.bytes);
  }
  return text;
}

}  // namespace

void run_bundle(const Arguments& arguments) {
  if (arguments.show) {
    if (has_more_than_show(arguments)) {
      throw InputError("--show only lists a bundle; give it alone");
    }
    print(contents_of(Bundle::read(*arguments.show)));
    return;
  }
  const std::vector<FillSpec> fills = fills_of(arguments);
  if (!arguments.architecture || !arguments.output) {
    throw InputError(
        "bundle needs architectures and a file, as in --arch sm_80,sm_90 -o app.bundle");
  }
  const Destination destination = find_destination(*arguments.output);
  const auto fill_all = [&](const Device& device) {
    for (const FillSpec& each : fills) {
      fill_with_first_rows(device, each);
    }
  };
  Bundle bundle;
  for (const std::string_view architecture : split_at(',', *arguments.architecture)) {
    bundle.add(fill_all, architecture);
  }
  if (bundle.entries().empty()) {
    throw InputError("an empty fill has no kernel; give it a size of 1 or more");
  }
  write_file(destination, bundle.to_bytes());
  tell(contents_of(bundle));
}

}  // namespace variate::cli
