// A message in the log reads
//
//   k.cu(3): error: identifier "y" is undefined
//     x[i] = y;
//            ^
//             detected during instantiation of "void f(T *) [with T=float]" at line 9 of k.cu
#include "targets/cuda/compile/nvrtc_log.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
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

class LogReader {
 public:
  explicit LogReader(const Request& request) : request_(request) {}

  void read(llvm::StringRef line) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (head_.match(line, &parts)) {
      const bool is_error = parts[3].ends_with("error");
      start(is_error ? Severity::error : Severity::warning, parts[5]);
      place_ = locate(parts[1], number(parts[2])) ? Place::own : Place::unplaced;
      if (place_ == Place::unplaced && !is_error) {
        messages_.pop_back();
        place_ = Place::done;
      }
    } else if (tool_error_.match(line, &parts)) {
      start(Severity::error, parts[2]);
      place_ = Place::done;
    } else if (place_ == Place::own && line.trim() == "^") {
      messages_.back().column =
          std::max(static_cast<int>(line.find('^')) - 1, 1);  // It is indented by 2.
      place_ = Place::done;
    } else if (place_ == Place::unplaced && context_.match(line, &parts)) {
      if (locate(parts[2], number(parts[1]))) place_ = Place::done;
    }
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
    if (std::ranges::count(request_.texts, path, &SourceFile::path) == 0) return false;
    Diagnostic& message = messages_.back();
    std::tie(message.file, message.line, message.column) = std::tuple(path, line, 1);
    return true;
  }

  const Request& request_;
  const llvm::Regex head_{
      R"(^([^ ].*)\(([0-9]+)\): (error|catastrophic error|warning)( #[-0-9D]+)?: (.*)$)"};
  const llvm::Regex tool_error_{"^(ptxas|nvrtc|error|Error).*[:;] +(.*)$"};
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
