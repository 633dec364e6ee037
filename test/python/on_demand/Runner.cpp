//===- Runner.cpp - Calls kernels for support/emulated.py -----------------===//
//
// runner FILE ADDRESS BYTES maps FILE, which opens with an `MgbCall`. Each line
// of input names a library to make that call in, and gets a line back: the
// error, or nothing.
//
//===----------------------------------------------------------------------===//

#include "Mgb/Runtime/Runtime.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <cstdio>
#include <iostream>
#include <string>

int main(int, char **argv) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the caller chooses the address.
  void *call = mmap(reinterpret_cast<void *>(std::stoull(argv[2])),
                    std::stoull(argv[3]), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_FIXED, open(argv[1], O_RDWR), 0);
  if (call == MAP_FAILED) {
    perror(argv[1]);
    return 1;
  }
  for (std::string path; std::getline(std::cin, path);) {
    void *library = dlopen(path.c_str(), RTLD_NOW);
    void *entry = library ? dlsym(library, "mgb_run_main") : nullptr;
    if (!entry) {
      std::cerr << dlerror() << '\n';
      return 1;
    }
    MgbStatus status = {};
    reinterpret_cast<MgbEntry *>(entry)(nullptr, static_cast<MgbCall *>(call),
                                        &status);
    std::cout << status.message << '\n' << std::flush;
  }
}
