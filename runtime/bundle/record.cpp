#include "runtime/bundle/record.h"

#include <fcntl.h>
#include <sys/file.h>

#include "runtime/bundle/archive.h"
#include "runtime/contract/json.h"
#include "runtime/support/text.h"

namespace jitrun::bundle {

// NOLINTNEXTLINE(misc-use-internal-linkage): the library finds these by argument-dependent look-up
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Sketch, kind, dtype, size, alignment, weak, bytes,
                                                read_only, address, shape, strides)

namespace {

using nlohmann::json;

constexpr std::string_view record_format = "jitrun calls";
constexpr int record_version = 1;
constexpr std::string_view step_names[] = {"function", "variables", "signatures", "compile",
                                           "pointer"};

// JSON's strings are UTF-8, and a source need not be. One that is not is a list of its bytes.
json from_bytes(const std::string& bytes) {
  json text = bytes;
  try {
    std::ignore = text.dump();
    return text;
  } catch (const json::type_error&) {
    return std::vector<std::uint8_t>(bytes.begin(), bytes.end());
  }
}

std::string to_bytes(const json& text) {
  if (text.is_string()) return text;
  const std::vector<std::uint8_t> bytes = text;
  return {bytes.begin(), bytes.end()};
}

json write_texts(const Files::Texts& texts) {
  json list = json::array();
  for (const auto& [path, text] : texts)
    list.push_back({{"path", from_bytes(path)}, {"text", from_bytes(text)}});
  return list;
}

Files::Texts read_texts(const json& list) {
  Files::Texts texts;
  for (const json& file : list) texts[to_bytes(file.at("path"))] = to_bytes(file.at("text"));
  return texts;
}

json write_sketch(const Sketch& sketch) {
  json members = sketch;
  const json defaults = Sketch();
  for (const auto& member : defaults.items()) {
    if (members[member.key()] == member.value()) members.erase(member.key());
  }
  return members;
}

json write_call(const RecordedCall& call) {
  json out{{"step", step_names[static_cast<int>(call.step)]}, {"entry", call.entry}};
  for (const Sketch& argument : call.arguments) out["arguments"].push_back(write_sketch(argument));
  if (call.out) out["out"] = write_sketch(*call.out);
  return out;
}

RecordedCall read_call(const json& in) {
  const auto* step = std::ranges::find(step_names, in.at("step").get<std::string>());
  if (step == std::end(step_names))
    raise<Unreadable>("is damaged: there is no step {}", in.at("step").dump());
  return {static_cast<Step>(step - step_names), in.at("entry"),
          in.value("arguments", std::vector<Sketch>()), in.value("out", std::optional<Sketch>())};
}

json write_source(const RecordedSource& source) {
  json calls = json::array();
  for (const RecordedCall& call : source.calls) calls.push_back(write_call(call));
  return {{"working_folder", from_bytes(source.working_folder)},
          {"path", from_bytes(source.path)},
          {"text", from_bytes(source.text)},
          {"options", source.options},
          {"headers", write_texts(source.headers)},
          {"files", write_texts(source.files)},
          {"calls", std::move(calls)}};
}

RecordedSource read_source(const json& in) {
  RecordedSource source{to_bytes(in.at("working_folder")), to_bytes(in.at("path")),
                        to_bytes(in.at("text")),           in.at("options").get<Options>(),
                        read_texts(in.at("headers")),      read_texts(in.at("files"))};
  for (const json& call : in.at("calls")) source.calls.push_back(read_call(call));
  return source;
}

bool disagree(const Files::Texts& a, const Files::Texts& b) {
  return std::ranges::any_of(a, [&](const auto& file) {
    const auto other = b.find(file.first);
    return other != b.end() && other->second != file.second;
  });
}

}  // namespace

Files::Texts headers_on_disk(const Files& files, const std::vector<Dependency>& dependencies) {
  Files::Texts texts;
  for (const Dependency& file : dependencies) {
    const std::string name = Files::identity(file.path);
    if (file.is_system || files.in_memory().contains(name)) continue;
    if (const std::string* text = files.read(file.path)) texts[name] = *text;
  }
  return texts;
}

bool conflict(const RecordedSource& a, const RecordedSource& b) {
  return a.full_path() == b.full_path() &&
         (a.text == b.text ? disagree(a.files, b.files) : a.is_file());
}

void merge(Record& record, RecordedSource source) {
  const auto same = std::ranges::find_if(record, [&](const RecordedSource& known) {
    return known.text == source.text && known.path == source.path &&
           known.working_folder == source.working_folder &&
           json(known.options) == json(source.options) &&
           !disagree(known.headers, source.headers) && !disagree(known.files, source.files);
  });
  if (same == record.end()) return record.push_back(std::move(source));
  same->headers.merge(source.headers);
  same->files.merge(source.files);
  for (RecordedCall& call : source.calls) {
    if (std::ranges::count(same->calls, call) == 0) same->calls.push_back(std::move(call));
  }
}

std::string to_text(const Record& record) {
  std::vector<std::string> sources;
  sources.reserve(record.size());
  for (const RecordedSource& source : record)
    sources.push_back(write_source(source).dump(-1, ' ', false, json::error_handler_t::replace));
  return fmt::format("{{\"format\":\"{}\",\"version\":{},\"sources\":[\n{}\n]}}\n", record_format,
                     record_version, join(sources, ",\n"));
}

Record read_record(std::string_view text) {
  if (!trim(text).starts_with('{')) throw Unreadable("is neither a bundle nor a record of calls");
  try {
    const json in = json::parse(text);
    if (!in.is_object() || in.value("format", "") != record_format)
      throw Unreadable("is not a record of calls");
    if (in.at("version") != record_version) {
      raise<Unreadable>("has version {} of the format, and this release reads {}. Use a later one",
                        in.at("version").dump(), record_version);
    }
    Record record;
    for (const json& source : in.at("sources")) record.push_back(read_source(source));
    return record;
  } catch (const json::exception& error) {
    raise<Unreadable>("is not a record of calls, or is damaged: {}", error.what());
  }
}

RecordFile::RecordFile(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {
  add(std::nullopt);
}

// The lock is on the folder, because the file is replaced.
void RecordFile::add(std::optional<RecordedSource> source) const {
  try {
    const Descriptor folder(::open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (!folder) raise<Unreadable>("cannot be written ({})", last_error());
    while (::flock(folder.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
    const auto text = read_regular_file(path_);
    if (!text && errno != ENOENT) raise<Unreadable>("cannot be read ({})", last_error());
    Record record = text && !text->empty() ? read_record(*text) : Record();
    if (source) {
      std::erase_if(record, [&](const RecordedSource& older) { return conflict(older, *source); });
      merge(record, *std::move(source));
    }
    const std::string now = to_text(record);
    if (now != text && !replace_file(path_, now))
      raise<Unreadable>("cannot be written ({})", last_error());
  } catch (const Unreadable& error) {
    raise<OptionError>("JITRUN_RECORD names {}, which {}.", path_.string(), error.what());
  }
}

}  // namespace jitrun::bundle
