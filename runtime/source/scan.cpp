#include "runtime/source/scan.h"

#include <algorithm>

#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun {

namespace fs = std::filesystem;

// Reads one file, and through further Readers, the files that it includes.
class Scan::Reader {
 public:
  Reader(Scan& scan, const Files& files, const std::vector<fs::path>& search_path, int depth,
         bool certain)
      : scan_(scan), files_(files), search_path_(search_path), depth_(depth), certain_(certain) {}

  int read(const std::string& path, std::string_view text) {
    check_text(path, text);
    file_ = static_cast<int>(scan_.files.size());
    scan_.files.push_back({path, text});
    const std::vector<Token> tokens = tokenize(text, file_);
    for (auto at = tokens.begin(); at != tokens.end();) {
      if (at->starts_line && *at == "#") {
        const auto end = std::ranges::find(at + 1, tokens.end(), true, &Token::starts_line);
        if (end - at > 1) directive({at, end});
        at = end;
        continue;
      }
      if (live()) {
        braces_ += static_cast<int>(*at == "{") - static_cast<int>(*at == "}");
        scan_.tokens.push_back(*at);
      }
      ++at;
    }
    return file_;
  }

 private:
  // One #if and its branches.
  struct Group {
    bool live = false;
    bool certain = true;
    bool settled = false;  // An earlier branch is taken, or the whole group is skipped.
    int braces = 0;
  };

  static void check_text(const std::string& path, std::string_view text) {
    const auto refuse = [&](std::string why) {
      throw Rejection({.file = path, .message = std::move(why)});
    };
    if (text.size() > limits::source_bytes) {
      refuse(fmt::format("the file has {} bytes, but the limit is {}", text.size(),
                         limits::source_bytes));
    }
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      refuse("the file is UTF-16. Save it as UTF-8");
    }
    if (text.find('\0') != std::string_view::npos) {
      refuse("the file holds a NUL byte, so it is not UTF-8 text");
    }
  }

  bool live() const { return groups_.empty() || groups_.back().live; }
  bool certain() const { return certain_ && std::ranges::all_of(groups_, &Group::certain); }

  void directive(Tokens line) {
    const std::string_view name = line[1].text;
    const Tokens rest = line.subspan(2);
    if (is_one_of(name, "if ifdef ifndef")) {
      groups_.push_back({.settled = !live(), .braces = braces_});
      branch(test(name, rest));
    } else if (!groups_.empty() && is_one_of(name, "elif elifdef elifndef else")) {
      branch(name == "else" ? true : test(name, rest));
    } else if (!groups_.empty() && name == "endif") {
      groups_.pop_back();
    } else if (live() && !rest.empty()) {
      if (name == "define") scan_.macros.define(rest, certain());
      if (name == "undef") scan_.macros.undefine(rest[0].text, certain());
      if (name == "include") include(line);
    }
  }

  std::optional<bool> test(std::string_view directive, Tokens rest) const {
    if (!directive.ends_with("def") || rest.empty()) return scan_.macros.holds(rest);
    const std::optional<bool> defined = scan_.macros.is_defined(rest[0].text);
    return defined ? std::optional(*defined != directive.ends_with("ndef")) : std::nullopt;
  }

  void branch(std::optional<bool> holds) {
    Group& group = groups_.back();
    // Branches that each open the same brace are alternatives: reading both would open it twice.
    group.settled |= braces_ != group.braces;
    group.live = !group.settled && holds.value_or(true);
    group.certain &= holds.has_value();
    group.settled |= holds.value_or(false);
  }

  // What follows #include, through any plain macros.
  std::string_view text_of(Tokens operand) const {
    for (int steps = 0; operand.size() == 1 && steps < limits::nesting; ++steps) {
      const Macro* macro = scan_.macros.find(operand[0].text);
      if (macro == nullptr || !macro->certain || macro->body.empty()) break;
      operand = macro->body;
    }
    return {operand[0].text.data(), operand.back().text.data() + operand.back().text.size()};
  }

  void include(Tokens line) {
    const char* const end = line.back().text.data() + line.back().text.size();
    const std::string_view operand = text_of(line.subspan(2));
    const bool angled = operand.starts_with('<');
    if (operand.size() < 3 || (!angled && !operand.starts_with('"'))) return;
    Include include{line[0], operand.substr(1, operand.size() - 2), std::nullopt};
    include.directive.text = {line[0].text.data(), end};

    std::vector<fs::path> folders = search_path_;
    if (!angled) folders.insert(folders.begin(), fs::path(scan_.files[file_].path).parent_path());
    for (const fs::path& folder : folders) {
      const std::string path = folder / include.name;
      if (const std::string* text = files_.read(path)) {
        include.file = read_once(Files::identity(path), *text, line[0]);
        break;
      }
    }
    scan_.includes.push_back(include);
  }

  int read_once(const std::string& path, std::string_view text, const Token& from) {
    const auto known = std::ranges::find(scan_.files, path, &File::path);
    if (known != scan_.files.end()) return static_cast<int>(known - scan_.files.begin());
    if (depth_ == limits::include_depth) {
      throw Rejection(scan_.locate(from, fmt::format("#include nests over {} deep", depth_)));
    }
    return Reader(scan_, files_, search_path_, depth_ + 1, certain()).read(path, text);
  }

  Scan& scan_;
  const Files& files_;
  const std::vector<fs::path>& search_path_;
  int depth_;
  bool certain_;
  int file_ = 0;
  int braces_ = 0;
  std::vector<Group> groups_;
};

Scan::Scan(const Files& files, const Settings& settings) {
  for (std::string definition : settings.defines) {
    const std::size_t equals = definition.find('=');
    if (equals == std::string::npos) {
      definition += " 1";
    } else {
      definition[equals] = ' ';
    }
    macros.define(tokenize(definitions_.emplace_back(std::move(definition))), true);
  }
  std::vector<fs::path> search_path{Files::memory_folder};
  for (const fs::path folder : settings.include_dirs) {
    // The toolkit's headers are NVRTC's business, even where the user names their folder.
    std::error_code ignored;
    if (!fs::exists(files.folder() / folder / "cuda_runtime_api.h", ignored)) {
      search_path.push_back(folder);
    }
  }
  Reader(*this, files, search_path, 0, true).read(files.main(), *files.read(files.main()));
}

Diagnostic Scan::locate(const Token& token, std::string message, Severity severity) const {
  const File& file = files[token.file];
  const std::string_view before(file.text.data(), token.text.data());
  return {.severity = severity,
          .file = file.path,
          .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
          .column = static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1,
          .message = std::move(message)};
}

}  // namespace jitrun
