// Compiling a function without running it, and looking at what the compiler made.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"

using namespace jitrun;
using namespace jitrun::c;

namespace {

Listing listing_named(std::string_view text) {
  constexpr std::pair<std::string_view, Listing> listings[] = {
      {"loops", Listing::loops},        {"signature", Listing::signature}, {"ir", Listing::ir},
      {"assembly", Listing::assembly},  {"cuda", Listing::cuda},           {"ptx", Listing::ptx},
      {"resources", Listing::resources}};
  std::vector<std::string_view> known;
  for (const auto& [spelling, listing] : listings) {
    if (spelling == text) return listing;
    known.push_back(spelling);
  }
  raise<UsageError>("'{}' is not a listing. They are: {}.", text, join(known));
}

}  // namespace

jitrun_status jitrun_compile(const jitrun_function* function, const jitrun_args* args,
                             const char** cache) {
  set_if_wanted(cache, nullptr);
  return attempt([&] {
    const Cache origin = required(function, "function")->compile(required(args, "args")->list);
    set_if_wanted(cache, name(origin).data());
  });
}

jitrun_status jitrun_is_compiled(const jitrun_function* function, const jitrun_args* args,
                                 int* is_compiled) {
  return attempt([&] {
    *required(is_compiled, "is_compiled") =
        required(function, "function")->is_compiled(required(args, "args")->list);
  });
}

jitrun_status jitrun_compile_async(const jitrun_function* function, const jitrun_args* args,
                                   jitrun_future** future) {
  return optional_handle(future, [&] {
    const auto& [list, options] = *required(args, "args");
    return required(function, "function")->compile_async(list, options.stop).share();
  });
}

void jitrun_future_free(jitrun_future* future) { delete future; }

jitrun_status jitrun_future_is_ready(const jitrun_future* future, int* is_ready) {
  return attempt([&] {
    const std::future_status status = required(future, "future")->wait_for(std::chrono::seconds(0));
    *required(is_ready, "is_ready") = status == std::future_status::ready;
  });
}

jitrun_status jitrun_future_wait(const jitrun_future* future, const char** cache) {
  set_if_wanted(cache, nullptr);
  return attempt([&] { set_if_wanted(cache, name(required(future, "future")->get()).data()); });
}

jitrun_status jitrun_inspect(const jitrun_function* function, const char* listing,
                             const jitrun_args* args, char** text) {
  return output_string(text, "text", [&] {
    return required(function, "function")
        ->inspect(listing_named(required(listing, "listing")), required(args, "args")->list);
  });
}

jitrun_status jitrun_warnings(const jitrun_function* function, char** text) {
  return output_string(text, "text",
                       [&] { return as_lines(required(function, "function")->warnings()); });
}
