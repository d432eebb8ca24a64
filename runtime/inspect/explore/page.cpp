#include "variate/runtime/inspect/explore/page.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include <nlohmann/json.hpp>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/inspect/explore/pack.hpp"
#include "variate/runtime/inspect/explore/statements.hpp"
#include "variate/runtime/inspect/export/manifest.hpp"
#include "variate/runtime/inspect/inspect.hpp"
#include "variate/runtime/inspect/web/assets.hpp"

namespace variate {
namespace runtime {
namespace {

constexpr std::array brief_targets = {Target::wgsl, Target::cuda, Target::hip,
                                      Target::spirv_assembly, Target::ir};
/// These are long, since every call in them is inlined.
constexpr std::array long_targets = {Target::ptx, Target::amdgcn, Target::llvm, Target::assembly};

/// Returns what `make` does, or else its error message for the page to show.
Json or_problem(const std::function<Json()>& make) {
  try {
    return make();
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return {{"problem", error.what()}};
  }
}

/// Each line is its text, followed by the numbers of its statements.
Json describe_listing(const Listing& listing, Statements& statements) {
  Json lines = Json::array();
  for (const ListedLine& line : listing) {
    lines.push_back(Json::array({line.text}));
    for (const Origin& origin : line.origins) {
      lines.back().push_back(statements.number_of(origin));
    }
  }
  return {{"lines", std::move(lines)}};
}

/// Memory gets its contents only where it is first used. After that, kernels may have changed them.
Json describe_argument(const ir::Parameter& parameter, const RecordedArgument& argument,
                       std::set<u64>& used_memory) {
  if (!parameter.is_buffer()) {
    return std::to_string(argument.bits);
  }
  const bool is_new = used_memory.insert(argument.memory).second;
  return {{"memory", argument.memory},
          {"offset", argument.offset},
          {"size", argument.bits},
          {"base64", is_new ? base64(argument.bytes) : ""}};
}

/// What `replay` of web/replay.js takes. Throws an InputError if WGSL cannot express a kernel.
Json describe_launches(const std::vector<RecordedLaunch>& launches) {
  std::map<const ir::Program*, u64> numbers;
  std::set<u64> used_memory;
  Json kernels = Json::array();
  Json described = Json::array();
  for (const RecordedLaunch& launch : launches) {
    const ir::Program& program = launch.kernel.program();
    if (numbers.try_emplace(&program, kernels.size()).second) {
      kernels.push_back(web_kernel({launch.kernel}, WebUse::page));
    }
    Json given = Json::array();
    for (std::size_t k = 0; k < launch.arguments.size(); ++k) {
      given.push_back(describe_argument(program.parameters[k], launch.arguments[k], used_memory));
    }
    described.push_back({{"kernel", numbers.at(&program)},
                         {"invocations", launch.workgroups * program.workgroup_size},
                         {"given", std::move(given)}});
  }
  return {{"kernels", std::move(kernels)}, {"launches", std::move(described)}};
}

Json describe_variant(const PageVariant& variant, Statements& statements) {
  statements.add_files(variant.kernel.program());
  const auto listing_for = [&](Target target) {
    return or_problem(
        [&] { return describe_listing(emit_listing(variant.kernel, target), statements); });
  };
  Json listings;
  for (const Target target : brief_targets) {
    listings[name_of(target)] = listing_for(target);
  }
  for (const Target target : long_targets) {
    listings[name_of(target)] = variant.reason_for_brevity.empty()
                                    ? listing_for(target)
                                    : Json{{"problem", variant.reason_for_brevity}};
  }
  return {{"settings", variant.settings},
          {"listings", std::move(listings)},
          {"work", or_problem([&] { return describe_launches(variant.launches); })}};
}

void check_settings(const Page& page) {
  for (const PageVariant& variant : page.variants) {
    if (!std::ranges::equal(std::views::keys(variant.settings),
                            std::views::keys(page.variants.front().settings))) {
      throw InputError("the variants have different settings; give each the same names, in order");
    }
  }
}

Json data_of(const Page& page) {
  Statements statements;
  Json json = {{"title", page.title}, {"summary", page.summary}, {"facts", page.facts}};
  for (const PageVariant& variant : page.variants) {
    json["variants"].push_back(describe_variant(variant, statements));
  }
  json["statements"] = Json::array();
  for (const Statements::Quote& quote : statements.quotes()) {
    json["statements"].push_back({{"place", quote.place}, {"text", quote.text}});
  }
  if (page.samples) {
    json["samples"] = {{"dtype", name_of(page.samples->dtype)},
                       {"base64", base64(page.samples->bytes)}};
  }
  return json;
}

/// Concatenates the JavaScript modules, so that each sees what the earlier ones export.
std::string script() {
  std::string text;
  for (const char* name : {"launch.js", "dom.js", "unpack.js", "address.js", "highlight.js",
                           "pane.js", "panes.js", "replay.js", "samples.js", "page.js"}) {
    for (const ListedLine& line : ir::read_tags(web::asset(name))) {
      text += line.text.starts_with("import ") ? "" : line.text + '\n';
    }
  }
  return text;
}

void insert_after(std::string& html, std::string_view tag, std::string_view text) {
  html.insert(html.find(tag) + tag.size(), text);
}

}  // namespace

std::string html_of(const Page& page) {
  const ir::DefaultFloatMode float_mode;
  check_settings(page);
  // Insert from the end backwards, so that the search for a tag never sees inserted text.
  std::string html(web::asset("page.html"));
  insert_after(html, R"(<script type="module">)", script());
  insert_after(html, R"(<script id="data" type="text/plain">)", pack(to_text(data_of(page), -1)));
  insert_after(html, "<style>", web::asset("page.css"));
  return html;
}

}  // namespace runtime

std::string explore(const Kernel& kernel) {
  return explore(std::vector<KernelVariant>{{{}, kernel}});
}

std::string explore(const std::vector<KernelVariant>& variants) {
  if (variants.empty()) {
    throw InputError("there is no kernel to explore; give one variant or more");
  }
  runtime::Page page{.title = variants.front().kernel.program().name()};
  for (const KernelVariant& variant : variants) {
    page.variants.push_back({variant});
  }
  return runtime::html_of(page);
}

}  // namespace variate
