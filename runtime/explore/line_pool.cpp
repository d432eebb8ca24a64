#include "variate/runtime/explore/line_pool.hpp"

#include <filesystem>
#include <fstream>

namespace variate::runtime {
namespace {

template <class Item>
Json number_of(std::map<Item, u64>& numbers, const Item& item) {
  return numbers.try_emplace(item, numbers.size()).first->second;
}

/// Empty if the file is not on this machine.
std::string statement_at(const Origin& origin) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(origin.file, ignored)) {
    return "";
  }
  std::ifstream file(origin.file);
  std::string line;
  for (int number = 0; number < origin.line; ++number) {
    if (!std::getline(file, line)) {
      return "";
    }
  }
  return line.erase(0, line.find_first_not_of(" \t"));
}

}  // namespace

Json LinePool::add(const Listing& listing) {
  std::vector<Json> lines;
  std::vector<Json> origins;
  for (const ListedLine& line : listing) {
    std::vector<Json> own;
    own.reserve(line.origins.size());
    for (const Origin& origin : line.origins) {
      own.push_back(number_of(origins_, origin));
    }
    lines.push_back(number_of(lines_, line.text));
    origins.push_back(Json::array(std::move(own)));
  }
  return Json::object(
      {{"lines", Json::array(std::move(lines))}, {"origins", Json::array(std::move(origins))}});
}

Json LinePool::add_text(std::string_view text) {
  std::vector<Json> lines;
  for (const ListedLine& line : ir::read_tags(text)) {
    lines.push_back(number_of(lines_, line.text));
  }
  return Json::array(std::move(lines));
}

Json LinePool::lines() const {
  std::vector<Json> all(lines_.size(), "");
  for (const auto& [text, number] : lines_) {
    all[number] = text;
  }
  return Json::array(std::move(all));
}

Json LinePool::origins() const {
  std::vector<Json> all(origins_.size(), "");
  for (const auto& [origin, number] : origins_) {
    all[number] = Json::object({{"place", origin.brief()}, {"statement", statement_at(origin)}});
  }
  return Json::array(std::move(all));
}

}  // namespace variate::runtime
