//===- ForkGuard.cpp - Keeping forks out of the compiler ------------------===//

#include "ForkGuard.h"

#include <pthread.h>

using mlir::mgb::ForkGuard;

/// A waiting fork holds new guards back, or busy threads would starve it.
static constexpr pthread_rwlock_t kOpenGate =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pthread_rwlock_t gate = kOpenGate;

[[gnu::constructor]] static void watchForFork() {
  pthread_atfork(/*prepare=*/[] { pthread_rwlock_wrlock(&gate); },
                 /*parent=*/[] { pthread_rwlock_unlock(&gate); },
                 /*child=*/[] { gate = kOpenGate; });
}

ForkGuard::ForkGuard() { pthread_rwlock_rdlock(&gate); }

ForkGuard::~ForkGuard() { pthread_rwlock_unlock(&gate); }
