// One call of an array form: its outputs, its temporaries, and the wrappers that it runs.
#pragma once

#include "runtime/dispatch/function_impl.h"
#include "runtime/forms/spare_arrays.h"

namespace jitrun::forms {

/// compile() and inspect() make a dry run of a call. That takes all its decisions, and so reaches
/// the same wrappers, but allocates nothing and runs nothing.
struct DryRun {
  std::optional<Listing> listing;  ///< Of the first wrapper.
  bool is_exact = false;           ///< The arguments are a real call's, so none is a placeholder.
  std::optional<std::string> text{};
  EntryPoint entry{};  ///< Its result fields are the outputs.
  ParameterInfo result{};
};

class FormCall {
 public:
  FormCall(const Registration& self, std::span<const Arg> args, const CallOptions& options,
           SpareArrays& spares, DryRun* dry_run = nullptr);

  const std::optional<Arg>& out() const { return options_.out; }
  /// Whether the arguments stand only for their types.
  bool has_samples() const { return dry_run_ != nullptr && !dry_run_->is_exact; }
  /// An empty sample of one dimension stands for "whatever shape suits".
  bool is_placeholder(const View& view) const { return has_samples() && view.shape() == Dims(0); }
  /// Notes the parameters that the arguments were matched to, and what they make.
  void bound_to(const Signature& parameters, const ParameterInfo& result);

  /// Adds an output to the result. A new one lives where the inputs do, unless it is the value.
  View new_output(std::string_view name, ElementType type, const Dims& shape);
  /// Throws ArgumentError if it cannot be written on this target.
  void given_output(std::string_view name, const Arg& output);
  /// The output of a form that has one, with this type and shape: `out`, or else a new array.
  View sole_output(ElementType type, const Dims& shape);
  [[noreturn]] void refuse_output(std::string_view name, const Arg& output,
                                  std::string_view problem) const;

  /// Memory of the target's own, for as long as the call lasts.
  Array temporary(ElementType type, const Dims& shape);
  /// An array for wrappers to write in place of an output that overlaps an input. finish() copies
  /// it there. With `filled`, it starts as a copy.
  View stand_in(const View& output, bool filled = false);

  /// `overwritten` is an argument whose old contents the wrapper does not need.
  void run(Access::FunctionImpl& wrapper, std::span<const Arg> args,
           std::optional<View> overwritten);

  /// Whether there is one new output, of no dimensions. That is the call's value too.
  bool has_value() const {
    return has_new_output_ && outputs_.size() == 1 && outputs_[0].shape().size() == 0;
  }
  Cache cache() const { return cache_; }
  Result finish(const char* device) &&;

 private:
  Array allocate(ElementType type, const Dims& shape, Place place);
  void add_output(std::string_view name, Array array);
  void copy(const View& source, const View& destination) const;
  void take_value(const View& value);
  Stream stream() const { return Access::on_device(options_.stream, self_.settings.device); }

  const Registration& self_;
  const CallOptions& options_;
  SpareArrays& spares_;
  DryRun* dry_run_;
  std::uintptr_t pretended_ = std::uintptr_t{1} << 62;  // The next address that a dry_run gives.
  Place place_ = Place::host;
  bool has_new_output_ = false;
  Cache cache_ = Cache::memory;
  std::int64_t bytes_moved_ = 0;
  double transfer_ms_ = 0;
  std::vector<Array> outputs_;
  std::vector<Array> unused_spares_, temporaries_;
  std::vector<std::pair<Array, View>> stand_ins_;
};

/// Whether the two share any memory.
bool overlaps(const View& a, const View& b);

}  // namespace jitrun::forms
