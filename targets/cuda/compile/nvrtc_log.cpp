// A message in the log reads
//
//   k.cu(3): error: identifier "y" is undefined
//     x[i] = y;
//            ^
//             detected during instantiation of "void f(T *) [with T=float]" at line 9 of k.cu
#include "targets/cuda/compile/nvrtc_log.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>
#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun::cuda {
namespace {

constexpr std::size_t most_errors = 5;

int number(llvm::StringRef digits) {
  int value = 0;
  return digits.getAsInteger(10, value) ? 0 : value;
}

// The later stages know functions by their symbols.
std::string demangled(llvm::StringRef text) {
  const std::size_t begin = text.find("_Z");
  if (begin == llvm::StringRef::npos) return text.str();
  const llvm::StringRef symbol =
      text.substr(begin).take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  return text.take_front(begin).str() + llvm::demangle(symbol) +
         text.substr(begin + symbol.size()).str();
}

// NVRTC reads text that we have rewritten, with each line in its place but not each column. Returns
// the offset in the `written` line whose surroundings are most like those of `at` in `compiled`.
std::size_t trace_back(std::string_view compiled, std::size_t at, std::string_view written) {
  constexpr std::size_t reach = 60;
  const auto likeness = [&](std::size_t candidate) {
    const auto same = [&](std::size_t a, std::size_t b) {
      return a < compiled.size() && b < written.size() &&
             (compiled[a] == written[b] || written[b] == '\t');
    };
    std::size_t after = 0, before = 0;
    while (after < reach && same(at + after, candidate + after)) ++after;
    while (after != 0 && before < reach && same(at - before - 1, candidate - before - 1)) ++before;
    return after + before;
  };
  std::size_t best = std::min(at, written.size());
  for (std::size_t candidate = 0; candidate < written.size(); ++candidate) {
    if (likeness(candidate) > likeness(best)) best = candidate;
  }
  return best;
}

class LogReader {
 public:
  explicit LogReader(const Request& request) : request_(request) {}

  void read(llvm::StringRef line) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (head_.match(line, &parts)) {
      const bool is_error = parts[3] != "warning";
      start(is_error ? Severity::error : Severity::warning, demangled(parts[5]));
      place_ = locate(parts[1], number(parts[2])) ? Place::own : Place::unplaced;
      if (place_ == Place::unplaced && !is_error) {
        messages_.pop_back();
        place_ = Place::done;
      } else if (place_ == Place::unplaced && parts[1].starts_with("/")) {  // The toolkit's.
        messages_.back().message += fmt::format(" (in {}:{})", parts[1].str(), parts[2].str());
      }
    } else if (tool_message_.match(line, &parts)) {
      if (!line.ends_with("aborted due to errors"))
        start(parts[2] == "warning" ? Severity::warning : Severity::error, demangled(parts[3]));
      place_ = Place::done;
    } else if (place_ == Place::own && line.trim() == "^") {
      set_column(line.find('^'));
      place_ = Place::done;
    } else if (place_ == Place::unplaced && context_.match(line, &parts)) {
      if (locate(parts[2], number(parts[1]))) place_ = Place::done;
    }
    previous_ = line;
  }

  std::vector<Diagnostic> take() { return std::move(messages_); }

 private:
  enum class Place : std::uint8_t { own, unplaced, done };

  void start(Severity severity, llvm::StringRef text) {
    Diagnostic& message = messages_.emplace_back(request_.anchor);
    message.severity = severity;
    message.message = text;
    if (text.starts_with("cannot open source file")) {
      message.message +=
          ". Add its folder to include_dirs or, if only host code needs it, put the #include under "
          "#ifndef __CUDACC_RTC__";
    }
  }

  // Moves the newest message there, if that is one of the user's files.
  bool locate(llvm::StringRef file, int line) {
    const std::string path = Files::identity(file);
    if (std::ranges::count(request_.source.texts, path, &SourceFile::path) == 0) return false;
    Diagnostic& message = messages_.back();
    std::tie(message.file, message.line, message.column) = std::tuple(path, line, 1);
    return true;
  }

  void set_column(std::size_t caret) {
    constexpr std::size_t indent = 2;
    Diagnostic& message = messages_.back();
    const std::string* text = request_.files.read(message.file);
    if (text == nullptr || caret < indent) return;
    const auto lines = split(*text, '\n');
    if (message.line < 1 || std::cmp_greater(message.line, lines.size())) return;
    message.column = 1 + static_cast<int>(trace_back(previous_.substr(indent), caret - indent,
                                                     lines[message.line - 1]));
  }

  const Request& request_;
  llvm::StringRef previous_;
  const llvm::Regex head_{
      R"(^([^ ].*)\(([0-9]+)\): (error|Error|catastrophic error|warning)( #[-0-9D]+)?: (.*)$)"};
  const llvm::Regex tool_message_{"^(ptxas[^:]* |nvrtc: )?(error|Error|fatal|warning) *: +(.*)$"};
  const llvm::Regex context_{"at line ([0-9]+) of (.*)$"};
  std::vector<Diagnostic> messages_;
  Place place_ = Place::done;
};

}  // namespace

std::vector<Diagnostic> read_nvrtc_log(const Request& request, std::string_view log, bool failed) {
  LogReader reader(request);
  for (const std::string_view line : split(log, '\n')) reader.read(line);
  std::vector<Diagnostic> messages = reader.take();
  std::erase_if(messages,
                [&](const Diagnostic& d) { return (d.severity == Severity::error) != failed; });
  if (!failed) return messages;
  if (messages.empty()) reject(request, std::string(trim(log)));
  messages.resize(std::min(messages.size(), most_errors));
  throw Rejection(std::move(messages));
}

}  // namespace jitrun::cuda
