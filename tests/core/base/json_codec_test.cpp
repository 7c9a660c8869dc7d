#include "core/base/json_codec.h"
#include "tests/support/test.h"

#include <map>

using namespace rafter;

namespace {

enum class SampleUnit : std::uint8_t { Byte, Flop, Second };

constexpr EnumName getEnumName(SampleUnit unit) {
  switch (unit) {
  case SampleUnit::Byte: return {"byte", "B"};
  case SampleUnit::Flop: return {"flop"};
  case SampleUnit::Second: return {"second", "s", "sec"};
  }
  return {};
}

struct SampleTree {
  std::string name = "unnamed";
  int count = 0;
  std::optional<double> weight;
  SampleUnit unit = SampleUnit::Byte;
  std::map<std::string, std::uint64_t> totals;
  std::vector<SampleTree> children;
  bool operator==(const SampleTree&) const = default;
};

struct SampleSchema : JsonSchema {
  static constexpr bool rejectsUnknownKeys = true;

  static constexpr auto getFields(const SampleTree&) {
    return std::tuple{
        Field{"name", &SampleTree::name},
        Field{"count", &SampleTree::count}.required(),
        Field{"weight", &SampleTree::weight}.inRange(0, 1),
        Field{"unit", &SampleTree::unit}.onlyIf(
            [](SampleUnit unit) { return unit != SampleUnit::Flop; }),
        Field{"totals", &SampleTree::totals}.omitDefault(),
        Field{"children", &SampleTree::children}.omitDefault().maxItems(2),
    };
  }
};

SampleTree decodeSampleTree(const std::string& text) {
  SampleTree tree;
  SampleSchema schema;
  decodeJson(Json::parse(text), tree, schema);
  return tree;
}

} // namespace

class JsonCodecTest : public QObject {
  Q_OBJECT

private slots:
  void derivesColumnsFromNameTable() {
    using Names = std::vector<std::string>;
    QCOMPARE(enumValues<SampleUnit>.back(), SampleUnit::Second);
    QCOMPARE(Names(enumIds<SampleUnit>.begin(), enumIds<SampleUnit>.end()),
             (Names{"byte", "flop", "second"}));
    QCOMPARE(Names(enumDisplayNames<SampleUnit>.begin(), enumDisplayNames<SampleUnit>.end()),
             (Names{"B", "flop", "s"}));
  }

  void roundTripsAndOmitsDefaults() {
    const SampleTree tree{"root", -3, 0.5, SampleUnit::Second, {{"a", UINT64_MAX}}, {{.count = 1}}};
    SampleSchema schema;
    const std::string text = serializeJson(encodeJson(tree, schema), -1);
    QCOMPARE(text, R"({"children":[{"count":1,"name":"unnamed","unit":"byte","weight":null}],)"
                   R"("count":-3,"name":"root","totals":{"a":18446744073709551615},)"
                   R"("unit":"second","weight":0.5})");
    QVERIFY(decodeSampleTree(text) == tree);
  }

  void keepsDefaultsForAbsentAndNullKeys() {
    QVERIFY(decodeSampleTree(R"({"count": 2.0, "name": null})") == SampleTree{.count = 2});
  }

  void reportsPathOfInvalidValue_data() {
    QTest::addColumn<QString>("child");
    QTest::addColumn<QString>("expectedMessage");
    const auto addRow = [](const char* child, const char* expectedMessage) {
      QTest::newRow(child) << child << expectedMessage;
    };
    addRow("7", "\"children[1]\" must be an object");
    addRow("{}", "\"children[1].count\" is missing");
    addRow(R"({"count": 1.5})", "\"children[1].count\" is 1.5, and must be an integer");
    addRow(R"({"count": 2147483648})", "must be an integer from -2147483648 to 2147483647");
    addRow(R"({"count": 1, "totals": {"a": -1}})", "\"children[1].totals.a\" is -1");
    addRow(R"({"count": 1, "weight": 2})", "is 2, and must be from 0 to 1");
    addRow(R"({"count": 1, "unit": "flop"})", "is \"flop\", and must be one of byte, second");
    addRow(R"({"count": 1, "unit": "Byte"})", "is \"Byte\", and must be one of");
    addRow(R"({"count": 1, "children": [1, 2, 3]})", "has more than 2 entries");
    addRow(R"({"count": 1, "nmae": ""})", "\"children[1].nmae\" is not a known key");
  }

  void reportsPathOfInvalidValue() {
    QFETCH(QString, child);
    QFETCH(QString, expectedMessage);
    const std::string text =
        R"({"count": 0, "children": [{"count": 0}, )" + child.toStdString() + "]}";
    VERIFY_CONTAINS(test::captureErrorMessage([&] { decodeSampleTree(text); }),
                    expectedMessage.toStdString());
  }
};

RAFTER_TEST(JsonCodecTest)
#include "json_codec_test.moc"
