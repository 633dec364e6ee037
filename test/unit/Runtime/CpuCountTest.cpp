//===- CpuCountTest.cpp - The quotas of control groups --------------------===//

#include "../../../lib/Runtime/CpuCount.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

using mlir::mgb::runtime::limitToQuota;

namespace {

struct CpuQuota : testing::Test {
  void SetUp() override { ASSERT_TRUE(mkdtemp(root.data())); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const char *name, const char *text) const {
    std::filesystem::path path = root + name;
    create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  std::string root = testing::TempDir() + "mgb-cgroups-XXXXXX";
};

TEST_F(CpuQuota, NoGroupsNoLimit) { EXPECT_EQ(limitToQuota(8, root), 8); }

TEST_F(CpuQuota, IsTheLeastOfAllAncestorsRoundedUp) {
  write("/proc/self/cgroup", "0::/outer/inner\n");
  write("/sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(limitToQuota(8, root), 8);
  write("/sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
  EXPECT_EQ(limitToQuota(8, root), 3);
  EXPECT_EQ(limitToQuota(2, root), 2);
  write("/sys/fs/cgroup/cpu.max", "1000 100000\n");
  EXPECT_EQ(limitToQuota(8, root), 1);
}

TEST_F(CpuQuota, Version1InAContainer) {
  write("/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1a2b\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(limitToQuota(8, root), 8);
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(limitToQuota(8, root), 4);
}

} // namespace
