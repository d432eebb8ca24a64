#include "variate/runtime/bundle.hpp"

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/fill_spec.hpp"
#include "tools/cli/output_file.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= list.size(); start += items.back().size() + 1) {
    items.push_back(list.substr(start, list.find(',', start) - start));
  }
  return items;
}

/// Each word that is no parameter starts another distribution, which comes in each dtype.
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
    for (const std::string& dtype : split_at_commas(arguments.dtype.value_or(""))) {
      Arguments one = arguments;
      one.words = words;
      one.dtype = arguments.dtype ? Arguments::Text(dtype) : std::nullopt;
      fills.push_back(fill_spec(one));
    }
  }
  return fills;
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
    if (!arguments.words.empty() || arguments.output) {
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
      const AnyTensor out(device.empty(each.dtype, element_count(each.shape)), each.shape);
      fill(out, each.distribution, each.key, each.options);
    }
  };
  Bundle bundle;
  for (const std::string& architecture : split_at_commas(*arguments.architecture)) {
    bundle.add(fill_all, architecture);
  }
  if (bundle.entries().empty()) {
    throw InputError("an empty fill has no kernel; give it a size of 1 or more");
  }
  write_whole(destination, bundle.to_bytes());
  tell(contents_of(bundle));
}

}  // namespace variate::cli
