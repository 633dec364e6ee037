//===- CpuCount.cpp - How many CPUs the process may use -------------------===//

#include "CpuCount.h"

#include <algorithm>
#include <cstdint>
#include <fstream>

using namespace mlir::mgb;

/// A group with no quota has no file, or states "max" or -1.
static int limitToGroup(int cpus, const std::string &folder, bool isVersion2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (isVersion2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0)
    return cpus;
  return int(std::min<int64_t>(cpus, (quota - 1) / period + 1));
}

int runtime::limitToQuota(int cpus, const std::string &root) {
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string mounts = root + "/sys/fs/cgroup/";
  std::string id, controllers, path;
  while (getline(groups, id, ':') && getline(groups, controllers, ':') &&
         getline(groups, path)) {
    bool isVersion2 = controllers.empty();
    if (!isVersion2 && ("," + controllers + ",").find(",cpu,") == path.npos)
      continue;
    // Ancestors limit it too, and a container sees its group as the top one.
    std::string top = mounts + controllers;
    for (path += '/'; path.starts_with('/');) {
      path.resize(path.rfind('/'));
      cpus = limitToGroup(cpus, top + path, isVersion2);
    }
  }
  return cpus;
}
