#include "core/base/integer_expression.h"
#include "tests/support/test.h"

using namespace rafter;

class IntegerExpressionTest : public QObject {
  Q_OBJECT

private slots:
  void evaluatesLiteralsAndOperators() {
    const std::vector<std::pair<std::string, std::int64_t>> cases{
        {"1<<20", 1'048'576},
        {"0x100", 256},
        {"0x1e+1", 31},
        {"0b101", 5},
        {"1000L", 1000},
        {"7ull", 7},
        {" 4 * 1024 ", 4096},
        {"1e9", 1'000'000'000},
        {"2.5e6", 2'500'000},
        {"1500e-2", 15},
        {"2^20", 1'048'576},
        {"3*2^10+1", 3073},
        {"2^3^2", 512},
        {"-2^2", -4},
        {"1<<2+1", 8},
        {"(1<<4)-1", 15},
        {"10-3-2", 5},
        {"7/2%2", 1},
        {"100&~7|1", 97},
        {"1'000'000", 1'000'000},
        {"0", 0},
        {"9223372036854775807", INT64_MAX},
        {"3^39", 4'052'555'153'018'976'267}};
    for (const auto& [text, expected] : cases)
      QVERIFY2(parseIntegerExpression(text) == expected, text.c_str());
  }

  void rejectsOtherTextWithReason() {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"64,128", "comma"},         {"abc", "abc is not an integer"},
        {"4.000", "4.000 is not"},   {"4k", "4k is not"},
        {"1e", "1e is not"},         {"1e-3", "fractional"},
        {"0100", "octal"},           {"", "incomplete"},
        {"2*", "incomplete"},        {"(2", "incomplete"},
        {"1 000", "unexpected"},     {"2**3", "unexpected"},
        {"1/0", "divides by zero"},  {"2^-1", "negative"},
        {"2^63", "64 bits"},         {"1e30", "64 bits"},
        {"1<<64", "shift count 64"}, {std::string(500, '('), "limit 200"}};
    for (const auto& [text, reason] : cases)
      VERIFY_CONTAINS(parseIntegerExpression(text).error_or("accepted " + text), reason);
  }
};

RAFTER_TEST(IntegerExpressionTest)
#include "integer_expression_test.moc"
