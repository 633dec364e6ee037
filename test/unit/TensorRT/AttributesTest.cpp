//===- AttributesTest.cpp - Giving and storing attributes -----------------===//

#include "Fixtures.h"

#include <cstring>

using namespace mgb::tensorrt;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// What format 1 stores for scale = 0.5 and offsets = [1, -2]. Engines hold
/// such bytes, so this must never change.
static Bytes getStoredVersion1() {
  std::string text = "MGBT\1\0\0\0\2\0\0\0"
                     "\5\0\0\0scale\2\x20\1\0\0\0\0\0\0\x3F"
                     "\7\0\0\0offsets\2\x20\2\0\0\0\0\0\x80\x3F\0\0\0\xC0"s;
  return {text.begin(), text.end()};
}

template <typename T>
static std::vector<T> getValues(const Attributes &attributes, size_t index) {
  std::vector<T> values(attributes.getCount(index));
  std::memcpy(values.data(), attributes.getBytes(index).data(),
              values.size() * sizeof(T));
  return values;
}

static Attributes deserialize(const Bytes &bytes) {
  return Attributes::deserialize(getPlugins()[ScaleShift], bytes.data(),
                                 bytes.size());
}

static std::string refusalOf(PluginIndex plugin,
                             const std::vector<Field> &fields) {
  return errorOf([&] { create(plugin, fields); });
}

TEST(Attributes, ConvertsNumbersAndFillsInDefaults) {
  Attributes given = create(ScaleShift, {field<int64_t>("offsets", {1, -2})});
  EXPECT_THAT(getValues<float>(given, 0), ElementsAre(2));
  EXPECT_THAT(getValues<float>(given, 1), ElementsAre(1, -2));
  EXPECT_THAT(getValues<int64_t>(create(Odd), 0), ElementsAre(1, -2, 3));
  EXPECT_EQ(create(Rearrange, {field<int32_t>("copies", {-7})}).getInteger(0),
            -7);
  EXPECT_EQ(
      create(Rearrange, {field<int64_t>("copies", {32767})}).getInteger(0),
      32767);
}

TEST(Attributes, RefusesWhatItCannotHold) {
  EXPECT_EQ(refusalOf(Rearrange, {}),
            "attribute 'copies' is missing, and has no default");
  EXPECT_EQ(refusalOf(Center, {field<float>("eps", {1})}),
            "attribute 'eps' is unknown");
  EXPECT_EQ(refusalOf(Rearrange, {field<float>("copies", {1})}),
            "attribute 'copies' must be given as integers");
  EXPECT_EQ(refusalOf(Rearrange, {field<int32_t>("copies", {32768})}),
            "attribute 'copies' has a value beyond the range of i16");
  EXPECT_EQ(refusalOf(ScaleShift, {field<double>("scale", {1e39})}),
            "attribute 'scale' has a value beyond the range of f32");
  EXPECT_EQ(refusalOf(Rearrange, {field<int32_t>("copies", {1, 2})}),
            "attribute 'copies' must have length 1, but has 2");
  EXPECT_EQ(refusalOf(Rearrange, {{"copies", kI32, nullptr, 1}}),
            "attribute 'copies' has no data");
  EXPECT_EQ(refusalOf(Rearrange, {field<int32_t>("copies", {1}),
                                  field<int32_t>("copies", {1})}),
            "attribute 'copies' is given twice");
}

TEST(Attributes, WritesAndReadsVersion1) {
  EXPECT_EQ(create(ScaleShift, {field<float>("offsets", {1, -2}),
                                field<double>("scale", {0.5})})
                .serialize(),
            getStoredVersion1());
  Attributes read = deserialize(getStoredVersion1());
  EXPECT_THAT(getValues<float>(read, 0), ElementsAre(0.5));
  EXPECT_THAT(getValues<float>(read, 1), ElementsAre(1, -2));
}

TEST(Attributes, StoresAnEmptyList) {
  Bytes bytes = create(ScaleShift, {field<float>("offsets", {})}).serialize();
  EXPECT_EQ(deserialize(bytes).getCount(1), 0);
}

TEST(Attributes, RefusesEveryTruncation) {
  Bytes whole = getStoredVersion1();
  for (auto end = whole.begin(); end != whole.end(); ++end)
    EXPECT_EQ(errorOf([&] { deserialize({whole.begin(), end}); }),
              "the stored attributes are truncated");
  whole.push_back(0);
  EXPECT_THAT(errorOf([&] { deserialize(whole); }), HasSubstr("left over"));
}

TEST(Attributes, RefusesDamageToAllButTheElements) {
  std::vector<size_t> unnoticed;
  for (size_t i = 0; i < getStoredVersion1().size(); ++i) {
    Bytes bytes = getStoredVersion1();
    bytes[i] ^= 0xFF;
    if (errorOf([&] { deserialize(bytes); }).empty())
      unnoticed.push_back(i);
  }
  EXPECT_THAT(unnoticed,
              ElementsAre(27, 28, 29, 30, 48, 49, 50, 51, 52, 53, 54, 55));
}

TEST(Attributes, RefusesALaterVersion) {
  Bytes bytes = getStoredVersion1();
  bytes[4] = 2;
  EXPECT_EQ(
      errorOf([&] { deserialize(bytes); }),
      "the stored attributes have format version 2, but this plugin reads 1");
}
