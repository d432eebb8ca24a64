#include "variate/runtime/inspect/explore/statements.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "variate/runtime/inspect/web/assets.hpp"

namespace variate::runtime {
namespace {

namespace fs = std::filesystem;

/// The path as it appears in an Origin, where characters that some target cannot spell are
/// replaced.
std::string as_in_origins(std::string_view path) {
  const std::string file(path);
  return ir::read_tags(ir::origin_tag({file.c_str(), 1}, ir::Tags::on))[0].origins[0].file;
}

/// The text of one of the library's own files, and all that comes before its path from the root.
struct LibraryFile {
  std::string_view root;
  std::string_view text;
};

std::optional<LibraryFile> library_file_ending(std::string_view path) {
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (at == 0 || path[at - 1] == '/') {
      if (const std::optional<std::string_view> text = web::library_source(path.substr(at))) {
        return LibraryFile{path.substr(0, at), *text};
      }
    }
  }
  return std::nullopt;
}

/// A user's path may end like one of ours, so check how it starts. Our headers are included from a
/// folder variate/. Our sources are named in full or, under ccache, relative to the build folder.
bool is_library_root(std::string_view root) {
  return root.ends_with("variate/") || root == "../" ||
         root == as_in_origins(web::source_folder()) ||
         root == as_in_origins(library_file_ending(__FILE__).value_or(LibraryFile()).root);
}

/// A relative path starts where the compiler ran. That is most often the program's folder or one
/// above it, and else the working one.
fs::path find_file(const fs::path& file) {
  std::error_code ignored;
  for (fs::path folder = fs::read_symlink("/proc/self/exe", ignored); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::is_regular_file(folder / file, ignored)) {
      return folder / file;
    }
  }
  return fs::is_regular_file(file, ignored) ? file : fs::path();
}

std::vector<std::string> unindented_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.erase(0, line.find_first_not_of(" \t")));
  }
  return lines;
}

/// Whether the next line belongs to the same statement.
bool is_continued(std::string_view line) {
  const std::string_view code = line.substr(0, line.find("//"));
  const std::size_t last = code.find_last_not_of(" \t\r");
  return last != std::string_view::npos && !code.starts_with('#') &&
         std::string_view(";{}:").find(code[last]) == std::string_view::npos;
}

bool is_continued_in_python(std::string_view line) {
  const std::string_view code = line.substr(0, line.find('#'));
  const std::size_t last = code.find_last_not_of(" \t\r");
  return last != std::string_view::npos &&
         std::string_view("([{,\\").find(code[last]) != std::string_view::npos;
}

struct PythonSources {
  std::mutex mutex;
  /// By the names that Origins have.
  std::map<std::string, std::string> texts;
};

PythonSources& python_sources() {
  static auto& all = *new PythonSources;
  return all;
}

std::optional<std::string> python_source(const std::string& file) {
  const std::scoped_lock lock(python_sources().mutex);
  const auto found = python_sources().texts.find(file);
  return found == python_sources().texts.end() ? std::nullopt : std::optional(found->second);
}

/// The statement that a line belongs to, cut to a few lines on each side. Lines count from 1.
std::string statement_at(const std::vector<std::string>& lines, std::size_t line, bool is_python) {
  const auto continues = is_python ? is_continued_in_python : is_continued;
  constexpr std::size_t reach = 3;
  if (line > lines.size()) {
    return "";
  }
  std::size_t first = line;
  std::size_t last = line;
  while (first > 1 && line - first < reach && continues(lines[first - 2])) {
    --first;
  }
  while (last < lines.size() && last - line < reach && continues(lines[last - 1])) {
    ++last;
  }
  std::string text = lines[first - 1];
  for (std::size_t k = first; k < last; ++k) {
    text += '\n' + lines[k];
  }
  return text;
}

}  // namespace

void provide_python_source(const std::string& file, std::string text) {
  const std::scoped_lock lock(python_sources().mutex);
  python_sources().texts[as_in_origins(file)] = std::move(text);
}

void Statements::add_files(const ir::Program& program) {
  const auto add = [&](const ir::Function& function) {
    for (const ir::Instruction& instruction : function.instructions) {
      files_.insert(instruction.where.file);
    }
  };
  std::ranges::for_each(program.functions, add);
  add(program.kernel);
}

u64 Statements::number_of(const Origin& origin) {
  return numbers_.try_emplace(origin, numbers_.size()).first->second;
}

std::vector<Statements::Quote> Statements::quotes() const {
  std::map<std::string, std::vector<std::string>> sources;
  std::vector<Quote> all(numbers_.size());
  for (const auto& [origin, number] : numbers_) {
    const auto [source, is_new] = sources.try_emplace(origin.file);
    const std::optional<std::string> python = python_source(origin.file);
    if (is_new) {
      source->second = unindented_lines(python ? *python : text_of(origin.file));
    }
    all[number] = {origin.brief(), statement_at(source->second, origin.line, python.has_value())};
  }
  return all;
}

std::string Statements::text_of(const std::string& file) const {
  if (const std::optional<LibraryFile> own = library_file_ending(file);
      own && is_library_root(own->root)) {
    return std::string(own->text);
  }
  const auto path = std::ranges::find(files_, file, as_in_origins);
  std::ostringstream text;
  text << std::ifstream(find_file(path == files_.end() ? file : *path)).rdbuf();
  return text.str();
}

}  // namespace variate::runtime
