// What the array forms have in common behind a Function.
#pragma once

#include "runtime/dispatch/dispatch_table.h"
#include "runtime/dispatch/turns.h"
#include "runtime/forms/form_call.h"
#include "runtime/forms/overloads.h"

namespace jitrun::forms {

/// What the argument types of a call decide.
struct Binding {
  Signature written;       ///< The chosen overload, as the compiler saw it.
  EntryPoint entry;        ///< Its signature is a Choice's parameters.
  ParameterInfo result{};  ///< The output's elements for those, if there is one output.
  /// The wrappers so far, by the pattern of the arrays' layouts.
  mutable std::map<std::string, Access::FunctionImpl*> wrappers{};

  const ParameterInfo& operator[](std::size_t k) const { return entry.signature[k]; }
};

/// The shape that the array arguments broadcast to, but for their cores. Throws ArgumentError.
Dims broadcast_shape(const EntryPoint& entry, std::span<const Arg> args,
                     std::span<const int> core_ranks = {});

class FormFunction : public Access::FunctionImpl {
 public:
  Result call(std::span<const Arg> args, const CallOptions& options) final;
  Result launch(const LaunchConfig& config, std::span<const Arg> args) final;
  std::pair<EntryPoint, Cache> compile(std::span<const Arg> args) final;
  Rehearsal rehearse(std::span<const Arg> args, const std::optional<Arg>& out) final;
  std::string inspect(Listing listing, std::span<const Arg> args) final;
  std::vector<Signature> signatures() final;

 protected:
  /// `header`, if any, is the one of ours that the wrappers use.
  FormFunction(Registration registration, Casting casting, std::string_view header = {});

  /// An overload's parameters as callers meet them. Throws Error if it does not suit the form.
  virtual Signature as_called(Signature written) const = 0;
  /// Fills in the result, for a new list of argument types.
  virtual void complete(Binding& binding, std::span<const Arg> args) const = 0;
  /// Checks the shapes, makes the outputs and runs the wrappers.
  virtual void apply(std::span<const Arg> args, FormCall& call) = 0;

  /// Also checks each argument as a jit function would.
  const Binding& bind(std::span<const Arg> args, FormCall& call);
  /// The wrapper for a pattern. `write` returns its Wrapper, and is called only for a new one.
  template <class Write>
  Impl& wrapper(const Binding& binding, const std::string& pattern, Write write) {
    const ForkGuard guard;
    const std::scoped_lock lock(wrappers_mutex_);
    Impl*& known = binding.wrappers[pattern];
    if (known == nullptr) known = &wrapper_with(write());
    return *known;
  }

  /// What the function returns for arguments of these C++ types. Throws CompileError for void.
  ParameterInfo result_for(const std::vector<std::string>& types) const;
  /// A call of the user's function.
  std::string call_text(const std::vector<std::string>& arguments) const;
  /// An option's numbers as a constant of the result's type. Throws OptionError if they do not fit.
  std::string constant(std::string_view option, std::string_view numbers,
                       const ParameterInfo& result) const;
  /// Throws a CompileError at the function's name.
  [[noreturn]] void reject(std::string message) const;

 private:
  struct Overloads {
    std::vector<Signature> written, called;
  };

  const Overloads& overloads();
  std::vector<Field> numbers_in(const ParameterInfo& record);
  Wrapper with_headers(Wrapper wrapper) const;
  Impl& wrapper_with(Wrapper wrapper);

  const Casting casting_;
  const std::string_view header_;
  std::atomic<const char*> device_ = nullptr;
  Turns turns_;
  std::atomic<bool> has_overloads_ = false;
  Overloads overloads_;
  DispatchTable<Binding> bindings_{false};
  std::mutex wrappers_mutex_;
  std::map<std::string, std::shared_ptr<Impl>> wrappers_;  // By their text.
  SpareArrays spares_;
};

}  // namespace jitrun::forms
