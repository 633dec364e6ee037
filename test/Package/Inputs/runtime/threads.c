//===- threads.c - A program built on the installed runtime ---------------===//

#include "Mgb/Runtime/Runtime.h"

#include <stdio.h>

int main(void) { printf("%d threads\n", mgbGetNumThreads()); }
