//===- RegistryTest.cpp - Adding a driver ---------------------------------===//

#include "Mgb/Runtime/Driver.h"

#include <gmock/gmock.h>

using testing::HasSubstr;

namespace {

MgbDriver makeDriver(const char *name) {
  auto succeed = [](void *, auto...) { return MGB_OK; };
  return {.size = sizeof(MgbDriver),
          .version = MGB_DRIVER_VERSION,
          .name = name,
          .countDevices = succeed,
          .describeDevice = succeed,
          .loadModule = succeed,
          .findKernel = succeed,
          .launch = succeed,
          .allocate = succeed,
          .deallocate = [](void *, auto...) {},
          .copy = succeed,
          .zero = succeed,
          .synchronize = succeed};
}

std::string add(const MgbDriver &driver) {
  MgbStatus status;
  return mgbRegisterDriver(&driver, &status) == MGB_OK ? "" : status.message;
}

TEST(RegistryTest, RefusesATableThatItCannotUse) {
  MgbDriver newer = makeDriver("x"), shorter = newer, partial = newer;
  ++newer.version;
  shorter.size -= sizeof(void *);
  partial.zero = nullptr;
  EXPECT_THAT(add(newer), HasSubstr("but has version 2"));
  EXPECT_THAT(add(shorter), HasSubstr("must have version 1 and at least"));
  EXPECT_THAT(add(partial), HasSubstr("'x' lacks a function"));
  for (const char *name : {"", "cpu", "a:1"})
    EXPECT_THAT(add(makeDriver(name)), HasSubstr("needs a name"));
  EXPECT_EQ(add(makeDriver("cuda")), "a driver is named 'cuda' already");
}

TEST(RegistryTest, AsksAgainUntilThereIsADevice) {
  static MgbDriver driver = makeDriver("late");
  ASSERT_EQ(add(driver), "");
  const MgbDriver *found = nullptr;
  MgbStatus status;
  EXPECT_EQ(mgbFindDriver("late", &found, &status), MGB_NO_DEVICE);
  EXPECT_STREQ(status.message,
               "there is no late device: its driver finds none");

  driver.countDevices = [](void *, int32_t *count, MgbStatus *) {
    *count = 1;
    return MGB_OK;
  };
  EXPECT_EQ(mgbFindDriver("late", &found, &status), MGB_OK);
  EXPECT_EQ(found, &driver);
}

} // namespace
