#include <algorithm>

#include "runtime/arrays/copy.h"
#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/choice/auto_function.h"
#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/module_impl.h"
#include "runtime/dispatch/recording.h"
#include "runtime/forms/forms.h"
#include "runtime/options/decoration.h"
#include "runtime/support/fork_guard.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

[[noreturn]] void refuse_data(std::string_view name, const View& variable,
                              const std::string& data) {
  raise<ArgumentError>("Variable '{}' is {}, but the data is {}.", name, describe(variable), data);
}

// The start of `variable`, as long as `data`.
View matching_part(std::string_view name, const View& variable, const View& data) {
  if (data.type() != variable.type() || data.size() > variable.size()) {
    refuse_data(name, variable, describe(data));
  }
  return Access::on_device(View(variable.data(), variable.type(), {data.size()}),
                           Access::device(variable));
}

Folders folders_of(const Files& files) { return {files.working_folder(), files.folder()}; }

// `registration` has its entry. The source is read again if the entry's options call for that.
Registration settled(Registration registration, Target candidate) {
  auto& [runtime, options, source, entry, settings] = registration;
  settings = registration.settings_on(candidate);
  const Language language =
      entry.info->is_kernel ? Language::global_kernels : Language::jit_functions;
  if (!source->was_read_for(settings, language)) {
    source = std::make_shared<const Source>(*runtime, source->shared_files(), settings, language);
    entry = source->entry(entry.name);
  }
  if (entry.info->is_kernel && settings.form.decoration != Decoration::jit) {
    raise<OptionError>("{} is a __global__ kernel, so it cannot be a [[{}]] function.", entry.name,
                       name(settings.form.decoration));
  }
  return registration;
}

std::shared_ptr<Access::FunctionImpl> make_for_target(
    Registration registration, const std::shared_ptr<KernelLibrary>& library) {
  if (registration.entry.info->is_kernel)
    return make_kernel_function(std::move(registration), library);
  switch (registration.settings.form.decoration) {
    case Decoration::vectorize: return make_vectorize_function(std::move(registration));
    case Decoration::guvectorize: return make_guvectorize_function(std::move(registration));
    case Decoration::reduce: return make_reduce_function(std::move(registration));
    case Decoration::stencil: return make_stencil_function(std::move(registration));
    default: return make_jit_function(std::move(registration));
  }
}

std::shared_ptr<Access::FunctionImpl> make_function(const Registration& registration,
                                                    const std::shared_ptr<KernelLibrary>& library) {
  if (!registration.settings.is_automatic) return make_for_target(registration, library);
  return choice::make_auto_function(registration, [=](Target target) {
    return make_for_target(settled(registration, target), library);
  });
}

}  // namespace

Settings Registration::settings_on(Target candidate) const {
  return resolve(entry.info->decorator, *options, folders_of(source->files()), candidate);
}

Module::Impl::Impl(std::shared_ptr<Access::RuntimeImpl> runtime, std::shared_ptr<const Files> files,
                   const Options& options)
    : whole_{std::move(runtime), std::make_shared<const Options>(options), nullptr} {
  const Settings callers = resolve_for_reading(options, folders_of(*files));
  whole_.source = std::make_shared<const Source>(*whole_.runtime, std::move(files), callers);
  chosen_ = callers.entry;

  Options everything;
  for (const FunctionInfo& function : whole_.source->info().functions) {
    const Options& decorator = function.decorator;
    everything.insert(everything.end(), decorator.begin(), decorator.end());
    const auto entry = std::ranges::find(decorator, "entry", &Option::name);
    if (chosen_.empty() && entry != decorator.end()) {
      chosen_ = resolve({*entry}, {}, {}).entry;
    }
  }
  everything.insert(everything.end(), options.begin(), options.end());
  validate(everything);

  std::vector<Registration> kernels;
  for (const std::string& name :
       chosen_.empty() ? whole_.source->candidates() : std::vector{chosen_}) {
    Registration registration = register_entry(name);
    entries_.push_back(registration.entry.name);
    if (registration.entry.info->is_kernel) kernels.push_back(std::move(registration));
  }
  library_ = std::make_shared<KernelLibrary>(std::move(kernels));
  note(whole_, nullptr);
}

Registration Module::Impl::register_entry(std::string_view name) const {
  Registration found = whole_;
  found.entry = found.source->entry(name);
  return settled(std::move(found), Target::cpu);
}

Function Module::Impl::function(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;
  const Registration registration = register_entry(name.empty() ? chosen_ : name);
  auto same = functions_.find(registration.entry.name);
  if (same == functions_.end()) {
    if (const Use use; registration.source != whole_.source) note(registration, &use);
    const Function made = Access::function(make_function(registration, library_));
    same = functions_.emplace(registration.entry.name, made).first;
  }
  return functions_.emplace(name, same->second).first->second;
}

std::vector<DeviceVariable> Module::Impl::variables() const {
  return recorded(whole_, {bundle::Step::variables}, [&] { return library_->variables(); });
}

void Module::Impl::with_variable(std::string_view name,
                                 const std::function<void(const View&)>& use) const {
  if (whole_.runtime->note) variables();
  library_->with_variable(name, use);
}

Function Module::function(std::string_view name) const {
  const ForkGuard guard;
  return impl_->function(name);
}
std::vector<std::string> Module::entries() const { return impl_->entries(); }

std::vector<Variable> Module::variables() const {
  const ForkGuard guard;
  const std::vector<DeviceVariable> found = impl_->variables();
  return {found.begin(), found.end()};
}

void Module::set(std::string_view name, const Arg& value) const {
  const ForkGuard guard;
  impl_->with_variable(name, [&](const View& variable) {
    View data = Access::view(value);
    std::vector<std::byte> converted(variable.type().size);
    if (Access::kind(value) != Access::ArgKind::array) {
      if (variable.size() != 1 ||
          !convert(Access::value(value), Access::type(value), converted.data(), variable.type())) {
        refuse_data(name, variable, describe(value));
      }
      data = View(converted.data(), variable.type(), {1});
    }
    copy_elements(data, matching_part(name, variable, data), nullptr);
  });
}

void Module::get(std::string_view name, const View& destination) const {
  const ForkGuard guard;
  impl_->with_variable(name, [&](const View& variable) {
    copy_elements(matching_part(name, variable, destination), destination, nullptr);
  });
}

}  // namespace jitrun
