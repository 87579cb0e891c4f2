// The tokens of a source and of the user's own headers, read without a compiler.
//
// Macros are recorded, not expanded. A conditional group is skipped only where the compiler is
// sure to skip it too.
#pragma once

#include <deque>

#include "runtime/contract/diagnostic.h"
#include "runtime/contract/files.h"
#include "runtime/options/settings.h"
#include "runtime/source/macros.h"

namespace jitrun {

class Scan {
 public:
  struct File {
    std::string path;
    std::string_view text;
  };
  struct Include {
    Token directive;  ///< Covers the whole of `#include "name"`.
    std::string_view name;
    std::optional<int> file;  ///< Nothing if it is not one of the user's.
  };

  /// Throws Rejection for text that is not UTF-8, or is too large.
  Scan(const Files& files, const Settings& settings);
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;

  Diagnostic locate(const Token& token, std::string message = {},
                    Severity severity = Severity::error) const;

  std::vector<File> files;    ///< The main file first.
  std::vector<Token> tokens;  ///< Without directives.
  std::vector<Include> includes;
  Macros macros;

 private:
  class Reader;
  std::deque<std::string> definitions_;  // The text behind the macros that options define.
};

}  // namespace jitrun
