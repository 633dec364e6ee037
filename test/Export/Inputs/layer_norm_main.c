// Takes the rows and columns as arguments, and x, weight and bias as raw floats
// on standard input. Writes their layer norm likewise.

#include "layer_norm.h"

#include <stdio.h>
#include <stdlib.h>

static DLTensor describe(float *data, int rank, int64_t *shape) {
  return (DLTensor){data, {kDLCPU, 0}, rank, {kDLFloat, 32, 1}, shape, NULL, 0};
}

int main(int argc, char **argv) {
  if (argc != 3)
    return EXIT_FAILURE;
  int64_t shape[] = {strtoll(argv[1], NULL, 10), strtoll(argv[2], NULL, 10)};
  size_t columns = shape[1], size = shape[0] * columns;
  float *x = malloc((2 * size + 2 * columns) * sizeof(float));
  float *weight = x + size, *bias = weight + columns, *y = bias + columns;
  if (fread(x, sizeof(float), y - x, stdin) != (size_t)(y - x))
    return EXIT_FAILURE;

  float epsilon = 1e-5F;
  DLTensor arguments[] = {describe(x, 2, shape), describe(weight, 1, shape + 1),
                          describe(bias, 1, shape + 1),
                          describe(&epsilon, 0, NULL)};
  int64_t resultShape[2];
  DLTensor result = {.data = y, .shape = resultShape};
  MgbCall call = {arguments, 4, &result, 1, NULL, 0};
  MgbContext context = {0};
  MgbStatus status;
  MgbCode code = mgb_shapes_layer_norm(&call, &status);
  if (code == MGB_OK)
    code = mgb_run_layer_norm(&context, &call, &status);
  if (code == MGB_OK)
    fwrite(y, sizeof(float), size, stdout);
  else
    fprintf(stderr, "%s\n", status.message);
  free(x);
  return code;
}
