// A runtime's log.
#pragma once

#include <jitrun/runtime.hpp>

#include <fmt/format.h>
#include <memory>

namespace spdlog {
class logger;
}

namespace jitrun {

class Log {
 public:
  using Callback = std::function<void(LogLevel, std::string_view)>;

  /// Throws OptionError if JITRUN_LOG names no level.
  explicit Log(Callback callback);

  template <class... Args>
  void write(LogLevel level, fmt::format_string<Args...> format, Args&&... args) const {
    if (logger_) emit(level, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  void emit(LogLevel level, std::string_view message) const;

  std::shared_ptr<spdlog::logger> logger_;  // Null when nobody listens.
};

}  // namespace jitrun
