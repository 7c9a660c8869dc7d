#pragma once

#include "core/base/diagnostic.h"
#include "core/base/message.h"

#include <QTest>

#include <cmath>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace rafter::test {

bool registerTest(std::function<std::unique_ptr<QObject>()> factory);

// A file of the project, such as "tests/core/formats/fixtures/points.csv".
std::filesystem::path getSourcePath(std::string_view name);

// A file of the reference material that RAFTER_SAMPLES names. Null without it: skip the test.
std::optional<std::filesystem::path> findSamplePath(std::string_view name);

// The message of the InputError that `action` throws; empty if it throws none.
std::string captureErrorMessage(const std::function<void()>& action);

inline std::string describeMissingSubstring(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return {};
  return std::string("no \"") + std::string(part) + "\" in: " + std::string(text);
}

inline std::string describeMissingSubstring(const Message& message, std::string_view part) {
  return describeMissingSubstring(formatMessage(message), part);
}

inline std::string describeMissingSubstring(const std::vector<Message>& messages,
                                            std::string_view part) {
  return describeMissingSubstring(joinSentences(messages), part);
}

} // namespace rafter::test

template <> inline char* QTest::toString(const std::string& text) {
  return qstrdup(text.c_str());
}

// Goes after a QtTest class, and before the file's #include "name.moc".
#define RAFTER_TEST(Class)                                                                         \
  static const bool isRegistered##Class =                                                          \
      rafter::test::registerTest([] { return std::make_unique<Class>(); });

#define VERIFY_WITHIN(actual, expected, fraction)                                                  \
  do {                                                                                             \
    const double actualValue = (actual);                                                           \
    const double expectedValue = (expected);                                                       \
    QVERIFY2(std::abs(actualValue - expectedValue) <= (fraction) * std::abs(expectedValue),        \
             qPrintable(QString("got %1, expected %2")                                             \
                            .arg(actualValue, 0, 'g', 12)                                          \
                            .arg(expectedValue, 0, 'g', 12)));                                     \
  } while (false)

#define VERIFY_CONTAINS(text, part)                                                                \
  do {                                                                                             \
    const std::string complaint = rafter::test::describeMissingSubstring(text, part);              \
    QVERIFY2(complaint.empty(), complaint.c_str());                                                \
  } while (false)
