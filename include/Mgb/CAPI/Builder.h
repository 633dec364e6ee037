//===- Builder.h - C API that builds a function of operators ------*- C -*-===//
//
// A front end names each operator and its operands. The dialect verifies it,
// and gives the result's element type and shape. A builder belongs to the
// thread that created it.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CAPI_BUILDER_H
#define MGB_CAPI_BUILDER_H

#include "Mgb/CAPI/Jit.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MgbBuilder MgbBuilder;

/// Valid until its builder gets a return, or is destroyed.
typedef struct MgbValue MgbValue;

typedef struct MgbIntegers {
  const int64_t *data;
  size_t size;
} MgbIntegers;

/// One argument or op. By `name`, it has these attributes and numbers:
///
///   scalar      an argument           -                  -
///   tensor      an argument           strides, if any    extents
///   memref      an argument           strides, if any    extents
///   dim         an operand's extent   the axis           -
///   sconst                            -                  the bits
///   constant    an array              extents            each element's bits
///   affine      of `index` operands   -                  -
///   Dimshuffle                        the pattern        -
///   Reduce      which keeps the axes  the axes           -
///   Concat                            the axis           -
///   Subtensor, SetSubtensor           the steps          offsets, then sizes
///   Gather                            the axes           -
///   Iota                              the axis           sizes
///   Broadcast, Reshape                -                  sizes
///   Elemwise, TypeCvt, assign, return -                  -
///   call        its first result      -                  -
///   grad        its first gradient    -                  -
///   result      another of those      its number         -
///   stop_gradient                     -                  -
///
/// A grad node takes a value, a scalar to seed it with, and the values to
/// differentiate it by. It builds the backward pass as --mgb-grad does. Its
/// errors start with the file and line of the node at fault.
///
/// A stride or number may be `MGB_DYNAMIC`. An op takes each such number from
/// an `index` operand, and those follow its arrays.
typedef struct MgbNode {
  const char *name;
  /// Of an Elemwise or Reduce, such as "add". Of an affine node, its map, such
  /// as "()[s0] -> (s0 + 1)". Of a call, its `mgb.extern`.
  const char *mode;
  /// Of an argument, a constant, an Iota or a TypeCvt, such as "f32" or
  /// "index". An affine node that has one gives that integer, not an `index`.
  const char *elementType;
  MgbValue *const *operands;
  size_t numOperands;
  MgbIntegers attributes;
  MgbIntegers numbers;
  /// The front end's source. A null file is an unknown place.
  const char *file;
  uint32_t line;
} MgbNode;

/// Starts an empty function named `main`.
MGB_EXPORT MgbBuilder *mgbBuilderCreate(void);

MGB_EXPORT void mgbBuilderDestroy(MgbBuilder *builder);

/// Appends `node`, or reports why it is invalid. `result` becomes null if the
/// node has none.
MGB_EXPORT MgbCode mgbBuilderAdd(MgbBuilder *builder, const MgbNode *node,
                                 MgbValue **result, MgbStatus *status);

/// Calls `receive` once, with the function as text that `mgbCompile` takes.
MGB_EXPORT void mgbBuilderPrint(MgbBuilder *builder, int withLocations,
                                MgbTextCallback receive, void *user);

/// Replaces with `MGB_DYNAMIC` each stride that is not worth compiling for, as
/// `mgbCompile` does for its examples. `strides` has one for each extent.
MGB_EXPORT void mgbKeepStaticStrides(MgbIntegers shape, int64_t *strides);

MGB_EXPORT DLDataType mgbValueGetElementType(MgbValue *value);

MGB_EXPORT MgbIntegers mgbValueGetShape(MgbValue *value);

#ifdef __cplusplus
}
#endif

#endif // MGB_CAPI_BUILDER_H
