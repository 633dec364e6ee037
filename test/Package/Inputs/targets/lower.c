//===- lower.c - Runs mgb's passes through upstream's C API ---------------===//

#include "Mgb/CAPI/Dialect.h"

#include <stdio.h>

static const char kSource[] =
    "func.func @square(%x: tensor<8xf32>) -> tensor<8xf32> {\n"
    "  %0 = mgb.Elemwise square %x : (tensor<8xf32>) -> tensor<8xf32>\n"
    "  return %0 : tensor<8xf32>\n"
    "}\n";

static void print(MlirStringRef text, void *file) {
  fwrite(text.data, 1, text.length, file);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirMgbRegisterDialects(registry);
  mlirRegisterMgbPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  if (mlirDialectIsNull(
          mlirDialectHandleLoadDialect(mlirGetDialectHandle__mgb__(), context)))
    return 1;

  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(kSource));
  MlirPassManager passes = mlirPassManagerCreate(context);
  MlirLogicalResult parsed = mlirOpPassManagerAddPipeline(
      mlirPassManagerGetAsOpPassManager(passes),
      mlirStringRefCreateFromCString("mgb-bufferize"), print, stderr);
  mlirPassManagerAddOwnedPass(passes,
                              mlirCreateMgbConversionFusionsToAffinePass());
  if (mlirLogicalResultIsFailure(parsed) ||
      mlirLogicalResultIsFailure(
          mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module))))
    return 1;
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);

  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}
