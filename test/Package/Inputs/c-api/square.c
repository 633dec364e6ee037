//===- square.c - A program built on the installed C API ------------------===//

#include "Mgb/CAPI/Jit.h"

#include <stdio.h>
#include <string.h>

static const char kSource[] =
    "func.func @square(%x: memref<3xf32>) {\n"
    "  %0 = mgb.Elemwise square %x : (memref<3xf32>) -> memref<3xf32>\n"
    "  mgb.assign %0, %x : memref<3xf32>, memref<3xf32>\n"
    "  return\n"
    "}\n";

int main(void) {
  float x[] = {1, 2, 3};
  int64_t shape[] = {3};
  DLTensor tensor = {.data = x,
                     .device = {kDLCPU, 0},
                     .ndim = 1,
                     .dtype = {kDLFloat, 32, 1},
                     .shape = shape};
  MgbCall call = {.arguments = &tensor, .numArguments = 1};

  MgbExecutable *square = NULL;
  MgbStatus status;
  if (mgbCompile(kSource, strlen(kSource), NULL, &square, &status) != MGB_OK ||
      mgbExecutableRun(square, NULL, &call, &status) != MGB_OK) {
    fprintf(stderr, "%s\n", status.message);
    return 1;
  }
  mgbExecutableDestroy(square);
  printf("%s: %g %g %g\n", mgbGetTypeName(tensor.dtype), x[0], x[1], x[2]);
}
