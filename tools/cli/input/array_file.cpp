#include "tools/cli/input/array_file.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include <fmt/format.h>
#include <iconv.h>

#include "tools/cli/input/input_file.hpp"
#include "tools/cli/input/npy_reader.hpp"
#include "tools/cli/input/text_table.hpp"
#include "tools/cli/output/wording.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t piece_size = 1 << 16;
constexpr std::size_t most_text_mebibytes = 256;

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string utf8_of_utf16(std::string bytes) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (iconv(converter.get(), &from, &unread, &to, &room) != 0) {
    throw InputError("it starts as UTF-16 and does not go on so; save it again, as UTF-8");
  }
  text.resize(text.size() - room);
  return text;
}

void require_text(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError("it is neither .npy nor text; save it with numpy.save, or as CSV in UTF-8");
  }
}

/// Returns the file as UTF-8 with no byte-order mark. `start` is the part that was read already.
std::string read_text(InputFile& file, std::string start) {
  std::string text = std::move(start);
  const bool is_wide = is_utf16(text);
  for (std::string piece; !(piece = file.read(piece_size)).empty();) {
    // Checked for each piece, since a binary device such as /dev/zero never ends.
    require_text(is_wide ? "" : piece);
    text += piece;
    if (text.size() > most_text_mebibytes << 20) {
      throw InputError(fmt::format("it is more than {} MiB of text; save it with numpy.save",
                                   most_text_mebibytes));
    }
  }
  if (is_wide) {
    text = utf8_of_utf16(std::move(text));
  }
  require_text(text);
  constexpr std::string_view mark = "\xef\xbb\xbf";
  std::size_t marked = 0;
  while (text.compare(marked, mark.size(), mark) == 0) {
    marked += mark.size();
  }
  text.erase(0, marked);
  return text;
}

FileArray read_any(InputFile& file, const std::string& pick, bool wants_vector) {
  std::string start = file.read(npy_magic.size());
  if (start == npy_magic) {
    return {read_npy(file, pick)};
  }
  if (start.starts_with("PK\3\4")) {
    throw InputError("it is a zip archive, as .npz and .xlsx are; save one array as .npy or CSV");
  }
  if (start.starts_with("\x1f\x8b")) {
    throw InputError("it is compressed; unpack it with gunzip first");
  }
  return values_of(parse_table(read_text(file, std::move(start)), pick), pick, wants_vector);
}

/// Both a file's name and a column's may hold colons, so the longest path that exists is taken.
std::string path_in(const std::string& source) {
  for (std::size_t end = source.size(); end != std::string::npos && end > 0;
       end = source.rfind(':', end - 1)) {
    if (std::error_code ignored; std::filesystem::exists(source.substr(0, end), ignored)) {
      return source.substr(0, end);
    }
  }
  return source;
}

std::string columns_text(const std::vector<TextPlace::Column>& columns) {
  constexpr std::size_t most_listed = 6;
  if (columns.size() > most_listed) {
    return fmt::format("columns {} to {}", columns.front().number, columns.back().number);
  }
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (const auto& [number, name] : columns) {
    texts.push_back(std::to_string(number) + (name.empty() ? "" : " " + in_quotes(name)));
  }
  return fmt::format("column{} {}", columns.size() == 1 ? "" : "s", fmt::join(texts, ", "));
}

std::string lines_text(u64 first, u64 last) {
  return first == last ? fmt::format("line {}", first) : fmt::format("lines {} to {}", first, last);
}

}  // namespace

FileArray read_array(const std::string& source, bool wants_vector) {
  const std::string path = path_in(source);
  const std::string pick = source.substr(std::min(path.size() + 1, source.size()));
  try {
    InputFile file(path);
    FileArray result = read_any(file, pick, wants_vector);
    result.path = path;
    return result;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", in_quotes(path), error.what()));
  }
}

std::string reading_text(const FileArray& file) {
  const std::string count = size_text(file.array.shape());
  const std::string_view plural = file.array.size() == 1 ? "" : "s";
  if (!file.place) {
    return fmt::format("{} {} value{} from {}", count, name_of(file.array.dtype()), plural,
                       in_quotes(file.path));
  }
  const TextPlace& place = *file.place;
  std::string text =
      fmt::format("{} number{} from {}: {} of {}; ", count, plural, in_quotes(file.path),
                  lines_text(place.first_line, place.last_line), columns_text(place.columns));
  if (const std::vector<u64>& titles = place.title_lines; !titles.empty()) {
    text += fmt::format("a title on {}; ", lines_text(titles.front(), titles.back()));
  }
  return text + (place.header_line == 0 ? "no header"
                                        : fmt::format("a header on line {}", place.header_line));
}

}  // namespace variate::cli
