// One call from Python: its arguments on the way in, and its value on the way out.
#pragma once

#include <map>

#include "python/binding/arguments.h"

namespace jitrun::python {

using Signature = std::vector<Parameter>;

/// Python's `jitrun.Function`. The GIL guards what it remembers.
class BoundFunction {
 public:
  BoundFunction(const Function& function, vectorcallfunc entry)
      : vectorcall(entry),
        function(function),
        target(function.target()),
        is_global(function.is_global()) {}

  /// Asking may compile, so a plain call does without.
  const std::vector<Signature>& signatures();
  /// Throws ArgumentError unless a structured `dtype` agrees with the struct that some overload
  /// takes at `position`.
  void check_struct(std::size_t position, nb::handle dtype);
  /// Hands the compiler's new warnings to Python's `warnings`, after a look-up that gave `cache`.
  void show_warnings(Cache cache);
  void show_warnings(const Result& result);

  const vectorcallfunc vectorcall;  ///< Python looks for it in each object.
  const Function function;
  const Target target;
  const bool is_global;
  /// Where an output may follow the inputs. `jitrun._ufunc` says so once it has seen the function,
  /// which spares later calls the way through Python.
  std::optional<std::size_t> out_position;
  bool is_quiet = false;  ///< It leaves the compiler's warnings to whoever asks for them.

 private:
  std::optional<std::vector<Signature>> signatures_;
  std::optional<std::size_t> warnings_shown_;
  std::map<std::size_t, nb::object> checked_dtypes_;  // The last that passed, by position.
};

/// A new `jitrun.Function`.
nb::object to_python(const Function& function);

/// None or a number. Null for any other result, which takes a Call to convert.
nb::object plain_value_of(const Result& result);

/// `function`, unless it is a `__global__` kernel, which is an ArgumentError.
BoundFunction& callable(BoundFunction& function);

/// What `kernel[grid, block]` has settled.
struct Grid {
  LaunchConfig config;
  nb::object stream = nb::none();
};

class Call {
 public:
  /// `arguments` may hold `args` already. `keywords` is a dict or null.
  Call(BoundFunction& callee, Arguments& arguments, Objects args, nb::handle keywords = {});

  /// One more positional argument.
  void add(nb::handle argument);

  /// Launches over `grid`, or with none, calls.
  Result run(const Grid* grid = nullptr);
  Cache compile();
  bool is_compiled() const;
  std::string inspect(Listing listing);

  /// None, a number, a named tuple for a struct, an array, or a tuple of arrays.
  nb::object value_of(const Result& result) const;
  /// What must live for as long as the result may be waited on.
  nb::list lenders() const;

 private:
  std::optional<nb::list> spread(nb::handle argument);
  void add_one(nb::handle argument);
  Arg settle(std::size_t position, nb::handle argument, View view);
  [[noreturn]] void refuse(std::size_t position, const ArgumentError& error);
  View borrow(nb::handle argument);
  void add_keywords(const nb::dict& keywords);
  void set(std::string_view setting, nb::handle value);
  const Parameter* parameter_at(std::size_t position);
  const Parameter* next_parameter() { return parameter_at(args_.size()); }
  View fit_output(nb::handle array);
  nb::object members_of(const Result& result) const;
  nb::tuple record_fields() const;
  nb::object record_of(const Result& result, ElementType type) const;
  nb::object sole_output(const Array& array) const;

  BoundFunction& callee_;
  BorrowedArrays& borrowed_;
  std::pmr::vector<Arg>& args_;
  std::vector<nb::list> kept_;
  CallOptions options_;
  nb::handle stream_ = Py_None;
};

}  // namespace jitrun::python
