// Reading what a call returned.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"
#include "runtime/c/tensor.h"

using namespace jitrun;
using namespace jitrun::c;

namespace {

void read_result(const jitrun_result* result, ElementType type, void* value) {
  // The C++ API's message would send the reader to a member function.
  if (!required(result, "result")->type() && !result->arrays().empty()) {
    throw UsageError("the result is an array, not a value. Use jitrun_result_array.");
  }
  result->read(required(value, "value"), type);
}

}  // namespace

void jitrun_result_free(jitrun_result* result) { delete result; }

jitrun_status jitrun_result_type(const jitrun_result* result, DLDataType* type) {
  return attempt([&] {
    const std::optional<ElementType> returned = required(result, "result")->type();
    *required(type, "type") = returned ? to_dl_type(*returned) : DLDataType{};
  });
}

jitrun_status jitrun_result_int64(const jitrun_result* result, int64_t* value) {
  return attempt([&] { read_result(result, DType::int64, value); });
}

jitrun_status jitrun_result_double(const jitrun_result* result, double* value) {
  return attempt([&] { read_result(result, DType::float64, value); });
}

jitrun_status jitrun_result_value(const jitrun_result* result, DLDataType type, void* value) {
  return attempt([&] { read_result(result, from_dl_type(type), value); });
}

jitrun_status jitrun_result_array_count(const jitrun_result* result, int* count) {
  return attempt([&] {
    *required(count, "count") = static_cast<int>(required(result, "result")->arrays().size());
  });
}

jitrun_status jitrun_result_array(const jitrun_result* result, int index, jitrun_array** array) {
  return output_handle(array, "array", [&] {
    const std::vector<Array>& arrays = required(result, "result")->arrays();
    if (index < 0 || index >= std::ssize(arrays)) {
      raise<UsageError>("there is no array {}: the result's count of them is {}.", index,
                        arrays.size());
    }
    return arrays[index];
  });
}

jitrun_status jitrun_result_wait(const jitrun_result* result) {
  return attempt([&] { required(result, "result")->wait(); });
}

jitrun_status jitrun_result_report(const jitrun_result* result, const char** target,
                                   const char** device, const char** cache) {
  for (const char** output : {target, device, cache}) set_if_wanted(output, nullptr);
  return attempt([&] {
    const Report report = required(result, "result")->report();
    set_if_wanted(target, name(report.target).data());
    set_if_wanted(device, result->device.c_str());
    set_if_wanted(cache, name(report.cache).data());
  });
}

jitrun_status jitrun_result_reason(const jitrun_result* result, const char** reason) {
  set_if_wanted(reason, nullptr);
  return attempt([&] { *required(reason, "reason") = required(result, "result")->reason.c_str(); });
}

jitrun_status jitrun_result_transfer(const jitrun_result* result, int64_t* bytes,
                                     double* milliseconds) {
  return attempt([&] {
    const Report report = required(result, "result")->report();
    set_if_wanted(bytes, report.bytes_moved);
    set_if_wanted(milliseconds, report.transfer_ms);
  });
}
