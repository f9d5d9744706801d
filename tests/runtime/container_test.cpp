#include "engine/src/runtime/container.h"

#include <gtest/gtest.h>

#include <map>

#include "support/folder.h"

namespace geoarc::test {
namespace {

ContainerLimits limits_of(const std::string& groups, const std::map<std::string, std::string>& files) {
  const Folder root;
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, text + "\n");
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
  return read_container_limits(root.path());
}

TEST(Container, Version2HasTheLeastLimitsOfAGroupAndItsAncestors) {
  const ContainerLimits limits = limits_of("0::/jobs/one", {{"jobs/cpu.max", "250000 100000"},
                                                            {"jobs/memory.max", "9000"},
                                                            {"jobs/one/cpu.max", "max 100000"},
                                                            {"jobs/one/memory.high", "4000"},
                                                            {"jobs/one/memory.max", "max"},
                                                            {"jobs/two/memory.max", "1"}});
  EXPECT_EQ(limits.processors, 3);
  EXPECT_EQ(limits.memory_bytes, 4000U);
}

TEST(Container, Version1MayShowTheGroupAsTheRoot) {
  const ContainerLimits limits = limits_of("4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc",
                                           {{"cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                                            {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                                            {"memory/memory.limit_in_bytes", "7000"}});
  EXPECT_EQ(limits.processors, 1);
  EXPECT_EQ(limits.memory_bytes, 7000U);
}

TEST(Container, MayHaveNoLimits) {
  const ContainerLimits limits = limits_of(
      "1:cpu:/\n0::/",
      {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}, {"memory.high", "max"}});
  EXPECT_EQ(limits.processors, INT_MAX);
  EXPECT_EQ(limits.memory_bytes, SIZE_MAX);
}

}  // namespace
}  // namespace geoarc::test
