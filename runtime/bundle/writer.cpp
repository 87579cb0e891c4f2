// BundleWriter: replays a record for each platform, and keeps all that the compiler makes.
#include "runtime/bundle/difference.h"
#include "runtime/bundle/replay.h"
#include "runtime/support/fork_guard.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

namespace fs = std::filesystem;
using namespace bundle;
using Names = std::vector<std::string>;

void add_new(Names& names, const auto& more) {
  for (const std::string_view name : more) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
}

// Takes the present text of each of its files that is still there.
void refresh(RecordedSource& source, const Log& log) {
  const Files now(source.working_folder, fs::path(source.path).replace_filename(Files::unnamed), "",
                  {});
  const auto update = [&](const std::string& path, std::string& text) {
    const std::string* present = now.read(path);
    if (present == nullptr || *present == text) return;
    text = *present;
    log.write(LogLevel::warning,
              "warning: {} has changed since its calls were recorded. Its present text is bundled.",
              now.display_name(path));
  };
  if (source.is_file()) update(fs::path(source.path).filename(), source.text);
  for (auto& [path, text] : source.files) update(path, text);
}

// Old code must not pass for a file's, so where two inputs disagree the file itself decides.
Record reconciled(Record inputs, const Log& log) {
  const auto is_disputed = [&](const RecordedSource& source) {
    return std::ranges::any_of(inputs, std::bind_front(conflict, std::cref(source)));
  };
  std::vector<RecordedSource*> disputed;
  for (RecordedSource& source : inputs) {
    if (is_disputed(source)) disputed.push_back(&source);
  }
  for (RecordedSource* source : disputed) refresh(*source, log);
  if (const auto left = std::ranges::find_if(inputs, is_disputed); left != inputs.end()) {
    raise<ArgumentError>(
        "The inputs hold different texts of {} or of its headers, and the files are not there to "
        "say which is current. Leave the older input out.",
        left->full_path().string());
  }
  Record record;
  for (RecordedSource& source : inputs) merge(record, std::move(source));
  return record;
}

// The parts of a bundle, as they gather.
class Contents {
 public:
  void add(const Made& made, RecordedSource& source) {
    const Files& files = made.want.files;
    Product product{
        made.platform, source.full_path(), {}, std::string(code_folder) + digest(made.bytes)};
    for (const Dependency& file : made.dependencies) {
      if (file.is_system || Files::identity(file.path) == files.main()) continue;
      product.headers.push_back(file);
      if (!file.digest.empty())
        parts_.try_emplace(std::string(code_folder) + file.digest, *files.read(file.path));
    }
    source.files.merge(headers_on_disk(files, made.dependencies));

    const CacheKey& key = made.want.key;
    Shelf& shelf =
        shelves_.try_emplace(part_for(key), Shelf{key.text(), key.kind(), describe(made.want), {}})
            .first->second;
    const bool has_headers =
        std::ranges::count(product.headers, "", &Dependency::digest) < std::ssize(product.headers);
    const bool is_known = std::ranges::any_of(shelf.products, [&](const Product& known) {
      return known.platform == product.platform && known.headers == product.headers &&
             (known.source == product.source || !has_headers);
    });
    if (is_known) return;
    parts_.try_emplace(product.part, made.bytes);
    shelf.products.push_back(std::move(product));
  }

  Parts finish(const Record& record) && {
    std::map<std::string, Files::Texts> sources;
    for (const RecordedSource& source : record) {
      if (source.is_file()) sources[part_for(source.full_path())][source.full_path()] = source.text;
    }
    for (const auto& [part, texts] : sources) parts_[part] = encode(texts);
    for (const auto& [part, shelf] : shelves_) parts_[part] = encode(shelf);
    parts_.emplace(calls_part, to_text(record));
    parts_.emplace(release_part, own_release());
    return std::move(parts_);
  }

 private:
  Parts parts_;
  std::map<std::string, Shelf> shelves_;
};

}  // namespace

class BundleWriter::Impl : public std::enable_shared_from_this<Impl> {
 public:
  explicit Impl(BundleOptions options) : options_(std::move(options)), log_(options_.log) {
    in_order_of_level(options_.cpus);
    for (const std::string& arch : options_.archs) validate({{"arch", arch}});
  }

  Runtime runtime() {
    const std::scoped_lock lock(mutex_);
    const auto note = [self = shared_from_this()](RecordedSource source) {
      const std::scoped_lock noting(self->mutex_);
      merge(self->record_, std::move(source));
    };
    // A source that compiles for only some of the architectures is most likely to for the last.
    return Access::runtime(runtime_for({{cpus().front(), archs().back()}, note, nullptr}));
  }

  void add(const fs::path& path) try {
    auto text = read_regular_file(path);
    if (!text) raise<Unreadable>("cannot be read ({})", last_error());
    const std::scoped_lock lock(mutex_);
    const bool is_bundle = is_archive(*text);
    if (is_bundle) {
      const Archive archive(path);
      text = archive.at(calls_part);
      const std::string platforms = archive.at(platforms_part);
      for (const std::string_view name : split(platforms, ' '))
        add_new(name.starts_with("sm_") ? inherited_.archs : inherited_.cpus, std::array{name});
    }
    for (RecordedSource& source : read_record(*text)) {
      if (!is_bundle) refresh(source, log_);
      merge(record_, std::move(source));
    }
  } catch (const Unreadable& error) {
    raise<ArgumentError>("{} {}.", path.string(), error.what());
  }

  // The host's half of a cuda function does little work, so it is made for the lowest level alone.
  void write(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    if (record_.empty()) throw ArgumentError("There is nothing to bundle: no source was recorded.");
    const Names cpus = this->cpus(), archs = this->archs();
    Contents contents;
    record_ = reconciled(record_, log_);
    bool uses_gpu = false;
    for (RecordedSource& source : record_) {
      bool has_device_code = false;
      for (const std::string& cpu : cpus) {
        compile(source, {cpu, archs.back()}, contents, [&](Target target) {
          has_device_code |= traits(target).is_device;
          return !traits(target).is_device;
        });
      }
      uses_gpu |= has_device_code;
      for (const std::string& arch : has_device_code ? archs : Names()) {
        compile(source, {cpus.front(), arch}, contents,
                [](Target target) { return traits(target).is_device; });
      }
    }
    if (!uses_gpu && !options_.archs.empty())
      log_.write(LogLevel::warning, "warning: no call is for cuda, so there is no code for {}.",
                 join(archs));
    Parts parts = std::move(contents).finish(record_);
    parts.emplace(platforms_part, join(cpus, " ") + " " + join(archs, " "));
    if (!replace_file(path, encode_archive(parts)))
      raise<ArgumentError>("cannot write {}: {}", path.string(), last_error());
  }

 private:
  Names cpus() const {
    return in_order_of_level(chosen(&BundleOptions::cpus, default_cpu_levels()));
  }
  Names archs() const { return chosen(&BundleOptions::archs, default_gpu_archs()); }
  Names chosen(Names BundleOptions::* names, const Names& fallback) const {
    return !(options_.*names).empty()     ? options_.*names
           : !(inherited_.*names).empty() ? inherited_.*names
                                          : fallback;
  }

  std::shared_ptr<Access::RuntimeImpl> runtime_for(Bundling bundling) const {
    return std::make_shared<Access::RuntimeImpl>(
        RuntimeOptions{.cache_dir = options_.cache_dir, .log = options_.log}, std::move(bundling));
  }

  void compile(RecordedSource& source, const Platform& platform, Contents& contents,
               const std::function<bool(Target)>& is_wanted) const {
    const auto keep = [&](const Made& made) { contents.add(made, source); };
    bool is_on_device = false;
    try {
      replay(source, runtime_for({platform, nullptr, keep}), [&](Target target) {
        is_on_device = traits(target).is_device;
        return is_wanted(target);
      });
    } catch (const CompileError& error) {
      throw CompileError(fmt::format("{}\nThat was in compiling for {}.", trim(error.what()),
                                     is_on_device ? platform.gpu : platform.cpu),
                         error.file(), error.line(), error.column());
    }
  }

  const BundleOptions options_;
  const Log log_;
  std::mutex mutex_;
  BundleOptions inherited_;
  Record record_;
};

BundleWriter::BundleWriter(const BundleOptions& options) : impl_(std::make_shared<Impl>(options)) {}

Runtime BundleWriter::runtime() const {
  const ForkGuard guard;
  return impl_->runtime();
}

void BundleWriter::add(const fs::path& path) const {
  const ForkGuard guard;
  impl_->add(path);
}

void BundleWriter::write(const fs::path& path) const {
  const ForkGuard guard;
  impl_->write(path);
}

}  // namespace jitrun
