/* A C99 program that normalises a vector, on each target that can run here.
 *
 *   cc -std=c99 host.c $(pkg-config --cflags --libs jitrun)
 */
#include <jitrun/jitrun.h>

#include <stdio.h>
#include <stdlib.h>

enum { count = 10000 };

static const char source[] =
    "double normalise(ndarray<double> x, double length) {\n"
    "  double squares = 0;\n"
    "  for (auto i : prange(x.size())) squares += x[i] * x[i];\n"
    "  const double norm = sqrt(squares);\n"
    "  for (auto i : prange(x.size())) x[i] *= length / norm;\n"
    "  return norm;\n"
    "}\n";

static void check(jitrun_status status) {
  if (status == JITRUN_OK) return;
  fprintf(stderr, "%s\n", jitrun_last_error());
  exit(EXIT_FAILURE);
}

/* Returns whether the answer is right. */
static int run_on(const jitrun_runtime* runtime, const char* target) {
  static double x[count];
  for (int i = 0; i < count; ++i) x[i] = i % 2 == 0 ? 2 : -2;

  char options[32];
  jitrun_function* normalise = NULL;
  snprintf(options, sizeof options, "target=%s", target);
  check(jitrun_jit(runtime, source, options, &normalise));

  int64_t shape[] = {count};
  const DLTensor tensor = {
      .data = x, .device = {kDLCPU, 0}, .ndim = 1, .dtype = {kDLFloat, 64, 1}, .shape = shape};
  jitrun_args* args = NULL;
  check(jitrun_args_create(&args));
  check(jitrun_args_add_tensor(args, &tensor));
  check(jitrun_args_add_double(args, 50));

  jitrun_result* result = NULL;
  double norm = 0;
  const char* device = NULL;
  check(jitrun_call(normalise, args, &result));
  check(jitrun_result_double(result, &norm));
  check(jitrun_result_report(result, NULL, &device, NULL));
  printf("%s (%s): the norm was %g, and x[0] is now %g\n", target, device, norm, x[0]);

  jitrun_result_free(result);
  jitrun_args_free(args);
  jitrun_function_free(normalise);
  return norm == 200 && x[0] == 0.5 && x[count - 1] == -0.5;
}

int main(void) {
  const char* const targets[] = {"cpu", "parallel", "cuda"};
  int all_right = 1;
  jitrun_runtime* runtime = NULL;
  check(jitrun_runtime_create(NULL, &runtime));
  for (int k = 0; k < 3; ++k) {
    int is_available = 0;
    check(jitrun_available(targets[k], &is_available));
    if (is_available) {
      all_right &= run_on(runtime, targets[k]);
    } else {
      printf("%s cannot run here\n", targets[k]);
    }
  }
  jitrun_runtime_free(runtime);
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
