//===- Compiler.cpp - From mgb's kernels to the simulator's code ----------===//

#include "Simulator.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <regex>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

using namespace simulator;

/// A `Kernel` that calls the function which `head` defines.
static std::string makeEntry(const std::string &head) {
  static const std::regex parameter(
      R"((ptr addrspace\(\d\)|i\d+|half|float|double) [^%]*%)");
  size_t at = head.find('@'), open = head.find('(', at);
  std::string name = head.substr(at + 1, open - at - 1);
  std::ostringstream entry, operands;
  entry << "define void @" << kEntryPrefix << name << "(ptr %slots) {\n";
  int i = 0;
  for (std::sregex_iterator match(head.begin() + long(open), head.end(),
                                  parameter);
       match != std::sregex_iterator(); ++match, ++i) {
    entry << "%p" << i << " = getelementptr i64, ptr %slots, i32 " << i
          << "\n%v" << i << " = load " << (*match)[1] << ", ptr %p" << i
          << '\n';
    operands << (i ? ", " : "") << (*match)[1] << " %v" << i;
  }
  entry << "call void @" << name << '(' << operands.str() << ")\nret void\n}\n";
  return entry.str();
}

/// Drops what is particular to SPIR-V.
static std::string retarget(const std::string &ir) {
  static const std::regex convention("spir_(kernel|func) ");
  std::string result;
  std::istringstream lines(ir);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("define") && line.find("spir_kernel") != line.npos)
      result += makeEntry(line);
    if (!line.starts_with("target "))
      result += std::regex_replace(line, convention, "") + '\n';
  }
  return result;
}

static bool execute(std::vector<const char *> command, const std::string &log) {
  command.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  pid_t child;
  int outcome = posix_spawnp(&child, command[0], &actions, nullptr,
                             const_cast<char **>(command.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  return outcome == 0 && waitpid(child, &outcome, 0) == child && outcome == 0;
}

void *simulator::compile(const std::string &ir, std::string &log) {
  std::error_code ignored;
  std::string folder =
      std::filesystem::temp_directory_path(ignored) / "simulator-XXXXXX";
  if (!mkdtemp(folder.data())) {
    log = "cannot make " + folder;
    return nullptr;
  }
  std::string source = folder + "/kernels.ll", code = folder + "/kernels.so";
  std::ofstream(source) << retarget(ir);

  // The kernels call this library for what a GPU has built in.
  Dl_info self;
  dladdr(reinterpret_cast<void *>(compile), &self);
  void *library = nullptr;
  if (!execute({"clang-22", "-shared", "-fPIC", "-w", source.c_str(),
                self.dli_fname, "-lm", "-o", code.c_str()},
               folder + "/log")) {
    std::getline(std::ifstream(folder + "/log"), log, '\0');
    log = "clang-22 failed or is missing: " + log;
  } else if (library = dlopen(code.c_str(), RTLD_NOW); !library) {
    log = dlerror();
  }
  std::filesystem::remove_all(folder, ignored);
  return library;
}
