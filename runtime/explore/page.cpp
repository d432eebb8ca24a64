#include "variate/runtime/explore/page.hpp"

#include <algorithm>
#include <ranges>

#include "variate/ir/float_mode.hpp"
#include "variate/runtime/explore/line_pool.hpp"
#include "variate/runtime/export/for_web.hpp"
#include "variate/runtime/inspect.hpp"
#include "variate/runtime/targets.hpp"
#include "variate/runtime/web/assets.hpp"

namespace variate::runtime {
namespace {

constexpr std::array shown_targets = {Target::wgsl, Target::cuda,     Target::ptx,
                                      Target::hip,  Target::amdgcn,   Target::spirv_assembly,
                                      Target::llvm, Target::assembly, Target::ir};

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

Json describe_variant(const PageVariant& variant, LinePool& pool) {
  std::vector<Json::Member> listings;
  listings.reserve(shown_targets.size());
  for (const Target target : shown_targets) {
    listings.emplace_back(name_of(target), or_problem([&] {
                            return pool.add(emit_listing(variant.kernel, target));
                          }));
  }
  std::vector<Json::Member> members = {{"settings", pairs_of(variant.settings)},
                                       {"listings", Json::object(listings)}};
  if (const std::optional<Exported>& exported = variant.exported) {
    const auto pooled = [&](const std::string& text) { return pool.add_text(text); };
    members.emplace_back(
        "web", or_problem([&] { return web_kernel(*exported, /*is_standalone=*/true, pooled); }));
  }
  return Json::object(members);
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
  LinePool pool;
  std::vector<Json> variants;
  variants.reserve(page.variants.size());
  for (const PageVariant& variant : page.variants) {
    variants.push_back(describe_variant(variant, pool));
  }
  std::vector<Json::Member> members = {
      {"title", page.title},           {"summary", page.summary},
      {"facts", pairs_of(page.facts)}, {"variants", Json::array(std::move(variants))},
      {"lines", pool.lines()},         {"origins", pool.origins()}};
  if (page.samples) {
    members.emplace_back("samples", Json::object({{"dtype", name_of(page.samples->dtype)},
                                                  {"base64", base64(page.samples->bytes)}}));
  }
  return Json::object(std::move(members));
}

/// The modules as one, in which each sees what the earlier ones export.
std::string script() {
  std::string text;
  for (const char* name :
       {"launch.js", "dom.js", "highlight.js", "panes.js", "samples.js", "page.js"}) {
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
  insert_after(html, R"(<script id="data" type="application/json">)", data_of(page).compact());
  insert_after(html, "<style>", web::asset("page.css"));
  return html;
}

}  // namespace variate::runtime
