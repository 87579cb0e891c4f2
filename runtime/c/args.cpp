// Building all that a call is given: its arguments, output, stream and stop request.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"
#include "runtime/c/tensor.h"

using namespace jitrun;
using namespace jitrun::c;

namespace {

template <class Make>
jitrun_status append(jitrun_args* args, Make make, const char* caller = __builtin_FUNCTION()) {
  return attempt([&] { required(args, "args")->list.emplace_back(make()); }, caller);
}

}  // namespace

jitrun_status jitrun_args_create(jitrun_args** args) {
  return output_handle(args, "args", [] { return jitrun_args{}; });
}

void jitrun_args_free(jitrun_args* args) { delete args; }

jitrun_status jitrun_args_clear(jitrun_args* args) {
  return attempt([&] {
    required(args, "args")->list.clear();
    args->options = {};
  });
}

jitrun_status jitrun_args_add_int64(jitrun_args* args, int64_t value) {
  return append(args, [&] { return value; });
}

jitrun_status jitrun_args_add_double(jitrun_args* args, double value) {
  return append(args, [&] { return value; });
}

jitrun_status jitrun_args_add_value(jitrun_args* args, DLDataType type, const void* value) {
  return append(args, [&] { return Arg(required(value, "value"), from_dl_type(type)); });
}

jitrun_status jitrun_args_add_tensor(jitrun_args* args, const DLTensor* tensor) {
  return append(args, [&] { return from_dl_tensor(tensor, "tensor", Use::write); });
}

jitrun_status jitrun_args_add_const_tensor(jitrun_args* args, const DLTensor* tensor) {
  return append(args, [&] { return from_dl_tensor(tensor, "tensor", Use::read); });
}

jitrun_status jitrun_args_add_array(jitrun_args* args, const jitrun_array* array) {
  return append(args, [&]() -> const Array& { return *required(array, "array"); });
}

jitrun_status jitrun_args_add_null(jitrun_args* args) {
  return append(args, [] { return nullptr; });
}

jitrun_status jitrun_args_add_record(jitrun_args* args, const jitrun_args* members) {
  return append(args, [&] { return record(required(members, "members")->list); });
}

jitrun_status jitrun_args_set_out(jitrun_args* args, const DLTensor* out) {
  return attempt([&] {
    required(args, "args")->options.out =
        out != nullptr ? std::optional<Arg>(from_dl_tensor(out, "out", Use::write)) : std::nullopt;
  });
}

jitrun_status jitrun_args_set_stream(jitrun_args* args, const jitrun_stream* stream) {
  return attempt([&] {
    required(args, "args")->options.stream = stream != nullptr ? Stream(*stream) : Stream();
  });
}

jitrun_status jitrun_args_set_stop(jitrun_args* args, const jitrun_stop* stop) {
  return attempt([&] {
    required(args, "args")->options.stop =
        stop != nullptr ? stop->source.get_token() : std::stop_token();
  });
}

jitrun_status jitrun_stop_create(jitrun_stop** stop) {
  return output_handle(stop, "stop", [] { return jitrun_stop{}; });
}

void jitrun_stop_free(jitrun_stop* stop) { delete stop; }

jitrun_status jitrun_stop_request(const jitrun_stop* stop) {
  return attempt([&] { required(stop, "stop")->source.request_stop(); });
}
