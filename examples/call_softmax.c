// Calls the exported form of softmax.mlir. See docs/export.md for how to build.

#include "softmax.h"

#include <stdio.h>
#include <stdlib.h>

static void check(MgbCode code, const MgbStatus *status) {
  if (code != MGB_OK) {
    fprintf(stderr, "%s\n", status->message);
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  float logits[2][3] = {{1, 2, 3}, {0, 0, 0}};
  DLTensor input = {.data = logits,
                    .device = {kDLCPU, 0},
                    .ndim = 2,
                    .dtype = {kDLFloat, 32, 1},
                    .shape = (int64_t[]){2, 3}};
  int64_t shape[MGB_MAX_RANK];
  DLTensor result = {.shape = shape};
  MgbCall call = {.arguments = &input,
                  .numArguments = 1,
                  .results = &result,
                  .numResults = 1};
  MgbStatus status;
  check(mgb_shapes_softmax(&call, &status), &status);

  float *probabilities = calloc(shape[0] * shape[1], sizeof(float));
  result.data = probabilities;
  check(mgb_run_softmax(NULL, &call, &status), &status);

  for (int64_t i = 0; i < shape[0] * shape[1]; ++i)
    printf("%.4f\n", probabilities[i]);
  free(probabilities);
}
