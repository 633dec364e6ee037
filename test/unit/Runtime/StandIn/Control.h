//===- Control.h - How tests steer a stand-in library -------------*- C -*-===//

#ifndef MGB_TEST_UNIT_RUNTIME_STANDIN_CONTROL_H
#define MGB_TEST_UNIT_RUNTIME_STANDIN_CONTROL_H

#pragma GCC visibility push(default)
extern "C" {

/// A line for each piece of work since the last call of this.
const char *standInTakeLog();

/// The vendor's functions that were called since the last call of this, each
/// followed by a space.
const char *standInTakeCalls();

/// Makes the call that comes after `skipped` more return `result`.
void standInFail(int skipped, int result);

/// The thread's device, or -1 if it has no context.
int standInGetDevice();
void standInSetDevice(int device);

/// Gives each context a new ID at its old address.
void standInReplaceContexts();

int standInCountAllocations();
}
#pragma GCC visibility pop

#endif // MGB_TEST_UNIT_RUNTIME_STANDIN_CONTROL_H
