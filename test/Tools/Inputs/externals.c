// Defines the functions that export-externals.mlir imports, and calls it.

#include "externals.h"

#include <stdio.h>
#include <string.h>

float shift(float x, int8_t by) { return x + by; }

MgbCode runningSum(const MgbContext *context, const MgbCall *call,
                   MgbStatus *status) {
  const float *input = call->arguments[0].data;
  float *output = call->results[0].data;
  float sum = 0;
  for (int64_t i = 0; i < call->arguments[0].shape[0]; ++i)
    output[i] = sum += input[i];
  if (sum >= 0)
    return MGB_OK;
  strcpy(status->message, "the sum is negative");
  return MGB_INVALID_ARGUMENT;
}

int main(void) {
  float x[3] = {4, 5, 6}, y[3];
  DLTensor input = {x, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, (int64_t[]){3}};
  DLTensor result = input;
  result.data = y;
  MgbCall call = {&input, 1, &result, 1};
  MgbStatus status;
  int code = mgb_run_f(NULL, &call, &status);
  printf("%d: %g %g %g\n", code, y[0], y[1], y[2]);
  x[0] = -9;
  code = mgb_run_f(NULL, &call, &status);
  printf("%d: %s\n", code, status.message);
}
