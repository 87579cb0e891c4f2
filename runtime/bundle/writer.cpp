// BundleWriter: replays a record for each platform, and keeps all that the compiler makes.
#include <set>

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

// The parts of a bundle, as they gather.
class Contents {
 public:
  void add(const Made& made, RecordedSource& source) {
    const Files& files = made.want.files;
    Product product{made.platform, files.main(), {}, std::string(code_folder) + digest(made.bytes)};
    for (const Dependency& file : made.dependencies) {
      if (file.is_system || Files::identity(file.path) == files.main()) continue;
      product.headers.push_back(file);
    }
    source.files.merge(headers_on_disk(files, made.dependencies));
    parts_.try_emplace(product.part, made.bytes);

    const CacheKey& key = made.want.key;
    Shelf& shelf =
        shelves_.try_emplace(part_for(key), Shelf{key.text(), key.kind(), {}}).first->second;
    const bool is_known = std::ranges::any_of(shelf.products, [&](const Product& known) {
      return known.platform == product.platform && known.headers == product.headers;
    });
    if (!is_known) shelf.products.push_back(std::move(product));
  }

  Parts finish(const Record& record) && {
    std::map<std::string, Files::Texts> sources;
    for (const RecordedSource& source : record) {
      if (source.is_file()) sources[part_for(source.full_path())][source.full_path()] = source.text;
    }
    for (const auto& [part, texts] : sources) parts_[part] = encode(texts);
    std::set<std::string> used;
    for (const auto& [part, shelf] : shelves_) {
      parts_[part] = encode(shelf);
      for (const Product& product : shelf.products) used.insert(product.part);
    }
    std::erase_if(parts_, [&](const auto& part) {
      return part.first.starts_with(code_folder) && !used.contains(part.first);
    });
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
  explicit Impl(BundleOptions options) : options_(std::move(options)) {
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
    if (is_archive(*text)) {
      const Archive archive(path);
      text = archive.at(calls_part);
      const std::string platforms = archive.at(platforms_part);
      for (const std::string_view name : split(platforms, ' '))
        add_new(name.starts_with("sm_") ? inherited_.archs : inherited_.cpus, std::array{name});
    }
    for (RecordedSource& source : read_record(*text)) merge(record_, std::move(source));
  } catch (const Unreadable& error) {
    raise<ArgumentError>("{} {}.", path.string(), error.what());
  }

  // The host's half of a cuda function does little work, so it is made for the lowest level alone.
  void write(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    if (record_.empty()) throw ArgumentError("There is nothing to bundle: no source was recorded.");
    const Names cpus = this->cpus(), archs = this->archs();
    Contents contents;
    for (RecordedSource& source : record_) {
      bool has_device_code = false;
      for (const std::string& cpu : cpus) {
        compile(source, {cpu, archs.back()}, contents, [&](Target target) {
          has_device_code |= traits(target).is_device;
          return !traits(target).is_device;
        });
      }
      for (const std::string& arch : has_device_code ? archs : Names()) {
        compile(source, {cpus.front(), arch}, contents,
                [](Target target) { return traits(target).is_device; });
      }
    }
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
