#include "runtime/support/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <algorithm>
#include <mutex>

#include "runtime/support/text.h"

namespace jitrun {
namespace {

constexpr spdlog::level::level_enum levels[] = {spdlog::level::debug, spdlog::level::info,
                                                spdlog::level::warn, spdlog::level::err};

class CallbackSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit CallbackSink(Log::Callback callback) : callback_(std::move(callback)) {}

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const auto level = static_cast<LogLevel>(std::ranges::find(levels, message.level) - levels);
    callback_(level, {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

 private:
  Log::Callback callback_;
};

}  // namespace

Log::Log(Callback callback) {
  // The logger stays out of spdlog's registry, which belongs to the host.
  if (callback) {
    logger_ = std::make_shared<spdlog::logger>("jitrun",
                                               std::make_shared<CallbackSink>(std::move(callback)));
    logger_->set_level(spdlog::level::trace);
    logger_->set_error_handler([](const std::string&) {});  // The default one prints.
  } else if (const auto setting = environment("JITRUN_LOG")) {
    const std::string level = lowercase(*setting);
    if (!is_one_of(level, "trace debug info warn warning err error critical off")) {
      raise<OptionError>(
          "JITRUN_LOG is '{}', but it must be trace, debug, info, warn, error, critical or off.",
          *setting);
    }
    logger_ = std::make_shared<spdlog::logger>("jitrun",
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger_->set_level(spdlog::level::from_str(level));
  }
}

void Log::emit(LogLevel level, std::string_view message) const {
  logger_->log(levels[static_cast<int>(level)],
               spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace jitrun
