/* The C interface of jitrun. It compiles as C99 or later, and as any C++.
 *
 * These hold for every function here, unless its comment says otherwise:
 *
 * - It returns a status, and on failure jitrun_last_error() says why. No exception escapes.
 * - Outputs come last. An output that is a handle or a string is NULL after a failure.
 * - A NULL pointer is a JITRUN_ARGUMENT_ERROR, but a jitrun_..._free function accepts one.
 * - A handle keeps alive what it needs of other handles, so they may be freed in any order.
 * - A handle that is passed as const may be used from several threads at once.
 *
 * `options` is NULL, or NAME=VALUE pairs with white space between them. A list has commas, and a
 * value with spaces goes in double quotes, where \" is a quote and \\ a backslash:
 *
 *   target=parallel defines=A=1,B=2 entry="scale<float, 16>"
 */
#ifndef JITRUN_JITRUN_H
#define JITRUN_JITRUN_H

/* The host's own DLPack header if it has one, and otherwise the copy installed beside this one. */
#ifdef __has_include
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#endif
#ifndef DLPACK_DLPACK_H_
#include "dlpack/dlpack.h"
#endif

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */

/* Errors */

/** Later releases may add to these, so take any other value for a failure too. */
typedef enum jitrun_status {
  JITRUN_OK = 0,
  JITRUN_OPTION_ERROR = 1,   /**< An option is unknown, has a bad value, or cannot take effect. */
  JITRUN_ARGUMENT_ERROR = 2, /**< An argument of the kernel, or of the function here, is wrong. */
  JITRUN_COMPILE_ERROR = 3,  /**< The source does not compile. */
  JITRUN_TARGET_ERROR = 4,   /**< The target cannot run here. */
  JITRUN_KERNEL_ERROR = 5,   /**< The kernel failed while it ran. */
  JITRUN_CANCELLED = 6,      /**< A stop request ended the work. */
  JITRUN_SYSTEM_ERROR = 7    /**< Anything else, such as a lack of memory or of threads. */
} jitrun_status;

/** The message of this thread's latest failure, or "". It is valid until the next one. */
const char* jitrun_last_error(void);

/* Handles */

typedef struct jitrun_runtime jitrun_runtime;   /**< A cache, bundles and headers. */
typedef struct jitrun_module jitrun_module;     /**< Several functions from one source. */
typedef struct jitrun_function jitrun_function; /**< Compiled on first use, for each type list. */
typedef struct jitrun_args jitrun_args;         /**< All that one call is given. */
typedef struct jitrun_result jitrun_result;     /**< All that one call returns. */
typedef struct jitrun_future jitrun_future;     /**< A compile in the background. */
typedef struct jitrun_array jitrun_array;       /**< An array that owns its memory. */
typedef struct jitrun_stream jitrun_stream;     /**< A queue of GPU work. */
typedef struct jitrun_stop jitrun_stop;         /**< A way to ask calls to end early. */

void jitrun_runtime_free(jitrun_runtime* runtime);
void jitrun_module_free(jitrun_module* module);
void jitrun_function_free(jitrun_function* function);
void jitrun_args_free(jitrun_args* args);
void jitrun_result_free(jitrun_result* result);
void jitrun_future_free(jitrun_future* future);
void jitrun_array_free(jitrun_array* array);
void jitrun_stream_free(jitrun_stream* stream);
void jitrun_stop_free(jitrun_stop* stop);
/** For a string that came from a `char**` output. One from a `const char**` is not freed. */
void jitrun_string_free(char* string);

/* The library */

/** Such as "1.2.0". */
const char* jitrun_version(void);
/** Gives 1 if kernels can run here on "cpu", "parallel" or "cuda", and otherwise 0. */
jitrun_status jitrun_available(const char* target, int* is_available);

/** The options are cache_dir, cache_max_bytes, bundles (a list of paths) and compile. */
jitrun_status jitrun_runtime_create(const char* options, jitrun_runtime** runtime);
/** Lets source that is registered from now on #include `text` under `name`. */
jitrun_status jitrun_runtime_add_header(const jitrun_runtime* runtime, const char* name,
                                        const char* text);

/* Registering. It checks the options and finds the entries, and compiles nothing. */

/** A function or a __global__ kernel, in the form that its decorator gives, if it has one. */
jitrun_status jitrun_jit(const jitrun_runtime* runtime, const char* source, const char* options,
                         jitrun_function** function);
jitrun_status jitrun_vectorize(const jitrun_runtime* runtime, const char* source,
                               const char* options, jitrun_function** function);
/** `layout` names the core dimensions, as in "(m,n),(n)->(m)". */
jitrun_status jitrun_guvectorize(const jitrun_runtime* runtime, const char* source,
                                 const char* layout, const char* options,
                                 jitrun_function** function);
jitrun_status jitrun_reduce(const jitrun_runtime* runtime, const char* source, const char* options,
                            jitrun_function** function);
jitrun_status jitrun_stencil(const jitrun_runtime* runtime, const char* source, const char* options,
                             jitrun_function** function);

jitrun_status jitrun_load(const jitrun_runtime* runtime, const char* source, const char* options,
                          jitrun_module** module);
jitrun_status jitrun_load_file(const jitrun_runtime* runtime, const char* path, const char* options,
                               jitrun_module** module);
/** The names of the module's entries, each followed by a newline. */
jitrun_status jitrun_module_entries(const jitrun_module* module, char** names);
/** `name` is "f", "ns::f" or "f<float, 16>", or NULL for the module's one entry. */
jitrun_status jitrun_module_function(const jitrun_module* module, const char* name,
                                     jitrun_function** function);
/** Write and read a __constant__ or __device__ variable, or its start. */
jitrun_status jitrun_module_set(const jitrun_module* module, const char* name,
                                const DLTensor* source);
jitrun_status jitrun_module_get(const jitrun_module* module, const char* name,
                                const DLTensor* destination);

/* Arguments
 *
 * A number's DLDataType has one lane, as {kDLFloat, 32, 1} has. A bool is {JITRUN_DL_BOOL, 8, 1}.
 * A struct is {kDLOpaqueHandle, 8 * alignment, size / alignment}, with an alignment of at most 16.
 *
 * A DLTensor is on kDLCPU, kDLCUDAHost, kDLCUDA or kDLCUDAManaged. Its strides count elements, or
 * are NULL for C order. The DLTensor, its shape and its strides are copied. Its data is borrowed.
 */

/** kDLBool, which DLPack's header lacks before version 0.8. */
#define JITRUN_DL_BOOL 6

/** An empty list. It may serve any number of calls, of any functions. */
jitrun_status jitrun_args_create(jitrun_args** args);
/** Makes it as new. Its memory is kept, so filling it again allocates nothing. */
jitrun_status jitrun_args_clear(jitrun_args* args);

/** A number that converts to its parameter, and gives way to the type of the arrays beside it. */
jitrun_status jitrun_args_add_int64(jitrun_args* args, int64_t value);
jitrun_status jitrun_args_add_double(jitrun_args* args, double value);
/** A copy of a number or a struct of any type. */
jitrun_status jitrun_args_add_value(jitrun_args* args, DLDataType type, const void* value);
/** A borrowed array, for an ndarray or a pointer parameter. */
jitrun_status jitrun_args_add_tensor(jitrun_args* args, const DLTensor* tensor);
/** The same, but a kernel that could write to it is refused. */
jitrun_status jitrun_args_add_const_tensor(jitrun_args* args, const DLTensor* tensor);
/** An array of jitrun's own. The list shares it, so the handle may then be freed. */
jitrun_status jitrun_args_add_array(jitrun_args* args, const jitrun_array* array);
/** A null pointer, for a pointer parameter. */
jitrun_status jitrun_args_add_null(jitrun_args* args);
/** A struct, pair or tuple with ndarrays in it. `members` lists them in order, and is copied. */
jitrun_status jitrun_args_add_record(jitrun_args* args, const jitrun_args* members);

/** Where an array function writes its one output. With NULL, it makes a new array. */
jitrun_status jitrun_args_set_out(jitrun_args* args, const DLTensor* out);
/** The stream that a cuda call is queued on. With NULL, the default stream. */
jitrun_status jitrun_args_set_stream(jitrun_args* args, const jitrun_stream* stream);
/** What can end the call, or a background compile, early. With NULL, nothing can. */
jitrun_status jitrun_args_set_stop(jitrun_args* args, const jitrun_stop* stop);

/* Running. `result` may be NULL if it is not wanted. */

jitrun_status jitrun_call(const jitrun_function* function, const jitrun_args* args,
                          jitrun_result** result);
/** Runs a __global__ kernel, with `shared` bytes of extern __shared__ memory for each block. */
jitrun_status jitrun_launch(const jitrun_function* function, const int64_t grid[3],
                            const int64_t block[3], int64_t shared, const jitrun_args* args,
                            jitrun_result** result);
/** The same on at least `n` threads, in one dimension. With a `block` of 0, occupancy decides. */
jitrun_status jitrun_launch_n(const jitrun_function* function, int64_t n, int64_t block,
                              int64_t shared, const jitrun_args* args, jitrun_result** result);

/* Results */

/** The type of the return value. It has 0 bits if there is no such value. */
jitrun_status jitrun_result_type(const jitrun_result* result, DLDataType* type);
/** The return value. A number converts as an argument would. A struct's type must match. */
jitrun_status jitrun_result_int64(const jitrun_result* result, int64_t* value);
jitrun_status jitrun_result_double(const jitrun_result* result, double* value);
jitrun_status jitrun_result_value(const jitrun_result* result, DLDataType type, void* value);
/** The arrays that the function returned, or an array function's outputs. They count from 0. An
 *  output that the caller lent is still the caller's memory. */
jitrun_status jitrun_result_array_count(const jitrun_result* result, int* count);
jitrun_status jitrun_result_array(const jitrun_result* result, int index, jitrun_array** array);
/** Blocks until an asynchronous cuda call has ended. Fails if it faulted. */
jitrun_status jitrun_result_wait(const jitrun_result* result);
/** Where the call ran, the name of that processor or GPU, and where its code came from: "miss",
 *  "disk", "memory", "bundle" or "off". Each may be NULL, and lives as long as the result. */
jitrun_status jitrun_result_report(const jitrun_result* result, const char** target,
                                   const char** device, const char** cache);
/** Why target=auto chose that target, or "" for any other. It lives as long as the result. */
jitrun_status jitrun_result_reason(const jitrun_result* result, const char** reason);
/** The array bytes copied to and from the GPU, and the time that took. Each may be NULL. */
jitrun_status jitrun_result_transfer(const jitrun_result* result, int64_t* bytes,
                                     double* milliseconds);

/* Compiling. These run nothing, so they do not look at the list's out or stream. `cache` is as in
 * the report, lives for ever, and may be NULL. */

jitrun_status jitrun_compile(const jitrun_function* function, const jitrun_args* args,
                             const char** cache);
/** Gives 1 if a call with these arguments would compile nothing, and otherwise 0. */
jitrun_status jitrun_is_compiled(const jitrun_function* function, const jitrun_args* args,
                                 int* is_compiled);
/** Starts a compile and returns at once. It keeps only the arguments' types, so `args` and its
 *  arrays may then be freed. `future` may be NULL, and freeing it does not end the compile. */
jitrun_status jitrun_compile_async(const jitrun_function* function, const jitrun_args* args,
                                   jitrun_future** future);
/** Gives 1 if jitrun_future_wait() would not block, and otherwise 0. */
jitrun_status jitrun_future_is_ready(const jitrun_future* future, int* is_ready);
/** Blocks until the compile has ended, and returns its status. It may be called again. */
jitrun_status jitrun_future_wait(const jitrun_future* future, const char** cache);

/** `listing` is "loops", "signature", "ir", "assembly", "cuda", "ptx" or "resources". */
jitrun_status jitrun_inspect(const jitrun_function* function, const char* listing,
                             const jitrun_args* args, char** text);
/** The compiler's warnings so far, each followed by a newline. */
jitrun_status jitrun_warnings(const jitrun_function* function, char** text);

/* Arrays */

/** Zeros in C order, on kDLCPU, in pinned memory with kDLCUDAHost, or on a GPU with kDLCUDA. */
jitrun_status jitrun_array_create(DLDataType type, int ndim, const int64_t* shape, DLDevice device,
                                  jitrun_array** array);
/** Describes the array, for reading it or passing it on. It lives as long as the handle. */
jitrun_status jitrun_array_tensor(const jitrun_array* array, const DLTensor** tensor);
/** Copy all elements, after the work queued on the GPU, or in order on `stream` if that is not
 *  NULL. On a stream, a copy between contiguous pinned and GPU memory returns at once. */
jitrun_status jitrun_array_copy_from(const jitrun_array* array, const DLTensor* source,
                                     const jitrun_stream* stream);
jitrun_status jitrun_array_copy_to(const jitrun_array* array, const DLTensor* destination,
                                   const jitrun_stream* stream);

/** Waits for the GPUs in use, and gives back the memory that jitrun keeps for later arrays. */
jitrun_status jitrun_release_device_memory(void);

/* Streams. `device` is a GPU's ordinal, and `handle` a cudaStream_t or a CUstream. */

jitrun_status jitrun_stream_create(int device, jitrun_stream** stream);
/** The host's own stream, which stays the host's to destroy. NULL is the default stream. */
jitrun_status jitrun_stream_borrow(void* handle, int device, jitrun_stream** stream);
jitrun_status jitrun_stream_handle(const jitrun_stream* stream, void** handle);
/** Blocks until the work queued so far has ended. */
jitrun_status jitrun_stream_wait(const jitrun_stream* stream);

/* Stop requests */

jitrun_status jitrun_stop_create(jitrun_stop** stop);
/** Asks the calls that were given `stop`, and any later ones, to end with JITRUN_CANCELLED. */
jitrun_status jitrun_stop_request(const jitrun_stop* stop);

/* NOLINTEND(modernize-*,readability-identifier-naming) */
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
