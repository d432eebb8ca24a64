#include "variate/runtime/inspect/explore/page.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/compile/targets.hpp"
#include "variate/runtime/inspect/explore/launches.hpp"
#include "variate/runtime/inspect/explore/pack.hpp"
#include "variate/runtime/inspect/explore/statements.hpp"
#include "variate/runtime/inspect/inspect.hpp"
#include "variate/runtime/inspect/web/assets.hpp"

namespace variate::runtime {
namespace {

constexpr std::array brief_targets = {Target::wgsl, Target::cuda, Target::hip,
                                      Target::spirv_assembly, Target::ir};
/// These have every call inlined.
constexpr std::array long_targets = {Target::ptx, Target::amdgcn, Target::llvm, Target::assembly};

Json pairs_of(const std::vector<std::pair<std::string, std::string>>& pairs) {
  std::vector<Json> items;
  items.reserve(pairs.size());
  for (const auto& [name, value] : pairs) {
    items.push_back(Json::array({name, value}));
  }
  return Json::array(items);
}

/// What `make` returns, or else why there is no such thing.
Json or_problem(const std::function<Json()>& make) {
  try {
    return make();
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return Json::object({{"problem", error.what()}});
  }
}

/// Each line is its text, and then the numbers of its statements.
Json describe_listing(const Listing& listing, Statements& statements) {
  std::vector<Json> lines;
  lines.reserve(listing.size());
  for (const ListedLine& line : listing) {
    std::vector<Json> items = {line.text};
    for (const Origin& origin : line.origins) {
      items.emplace_back(statements.number_of(origin));
    }
    lines.push_back(Json::array(std::move(items)));
  }
  return Json::object({{"lines", Json::array(std::move(lines))}});
}

Json describe_variant(const PageVariant& variant, Statements& statements) {
  statements.add_files(variant.kernel.program());
  const auto listing_for = [&](Target target) {
    return or_problem(
        [&] { return describe_listing(emit_listing(variant.kernel, target), statements); });
  };
  std::vector<Json::Member> listings;
  listings.reserve(brief_targets.size() + long_targets.size());
  for (const Target target : brief_targets) {
    listings.emplace_back(name_of(target), listing_for(target));
  }
  for (const Target target : long_targets) {
    listings.emplace_back(name_of(target),
                          variant.reason_for_brevity.empty()
                              ? listing_for(target)
                              : Json::object({{"problem", variant.reason_for_brevity}}));
  }
  return Json::object({{"settings", pairs_of(variant.settings)},
                       {"listings", Json::object(std::move(listings))},
                       {"work", or_problem([&] { return describe_launches(variant.launches); })}});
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
  std::vector<Json> variants;
  variants.reserve(page.variants.size());
  for (const PageVariant& variant : page.variants) {
    variants.push_back(describe_variant(variant, statements));
  }
  std::vector<Json::Member> members = {{"title", page.title},
                                       {"summary", page.summary},
                                       {"facts", pairs_of(page.facts)},
                                       {"variants", Json::array(std::move(variants))},
                                       {"statements", statements.describe()}};
  if (page.samples) {
    members.emplace_back("samples", Json::object({{"dtype", name_of(page.samples->dtype)},
                                                  {"base64", base64(page.samples->bytes)}}));
  }
  return Json::object(std::move(members));
}

/// The modules as one, in which each sees what the earlier ones export.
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
  // From the end backwards, so that no tag is looked for in what was put in.
  std::string html(web::asset("page.html"));
  insert_after(html, R"(<script type="module">)", script());
  insert_after(html, R"(<script id="data" type="text/plain">)", pack(data_of(page).compact()));
  insert_after(html, "<style>", web::asset("page.css"));
  return html;
}

}  // namespace variate::runtime
