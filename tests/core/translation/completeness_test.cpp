#include "core/base/catalog/catalog.h"
#include "core/base/files.h"
#include "core/translation/po_file.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <QRegularExpression>
#include <QSet>
#include <QTemporaryDir>

#include <algorithm>
#include <map>
#include <tuple>

using namespace rafter;

namespace {

// For a message, each name with its style, since a list's separators are translated. For built-in
// text, each placeholder without its fallback, and "live" for a passage that is shown only live.
QSet<QString> collectPlaceholders(const PoEntry& entry, const std::string& text) {
  static const QRegularExpression argument(R"(\{(\w+(:\w+)?)(\|[^{}|]+){0,2}\}|[{}])");
  static const QRegularExpression expression(R"(\{(live(?=:)|[^{}|]*)[^{}]*\}|[{}])");
  QSet<QString> placeholders;
  for (const auto& match :
       (entry.messageId.empty() ? expression : argument).globalMatch(QString::fromStdString(text)))
    placeholders << (match.hasCaptured(1) ? match.captured(1) : match.captured());
  return placeholders;
}

// Any form but the last may spell out the count, or follow the English singular.
bool hasMatchingPlaceholders(const PoEntry& entry) {
  const QSet<QString> general = collectPlaceholders(entry, entry.english);
  const QSet<QString> singular = collectPlaceholders(entry, entry.englishSingular);
  QSet<QString> required = singular & general;
  required.removeIf([](const QString& name) { return name.section(':', 0, 0) == "count"; });
  return collectPlaceholders(entry, entry.translations.back()) == general &&
         std::ranges::all_of(entry.translations, [&](const std::string& form) {
           const QSet<QString> actual = collectPlaceholders(entry, form);
           return actual.contains(required) && (general | singular).contains(actual);
         });
}

QStringList findTranslationErrors(const std::vector<PoEntry>& expectedEntries,
                                  const std::vector<PoEntry>& entries) {
  const auto makeKey = [](const PoEntry& entry) {
    return std::tuple(entry.messageId, entry.english, entry.englishSingular);
  };
  QStringList errors;
  const auto addError = [&](const char* kind, const PoEntry& entry) {
    errors << QString::fromStdString(
        kind + (entry.messageId.empty() ? entry.english.substr(0, 60) : entry.messageId));
  };
  std::map<std::tuple<std::string, std::string, std::string>, PoEntry> missingEntries;
  for (const PoEntry& entry : expectedEntries) missingEntries.emplace(makeKey(entry), entry);
  for (const PoEntry& entry : entries) {
    if (entry.isObsolete || missingEntries.erase(makeKey(entry)) == 0)
      addError("stale or unused: ", entry);
    else if (std::ranges::contains(entry.translations, ""))
      addError("untranslated: ", entry);
    else if (entry.isFuzzy)
      addError("fuzzy: ", entry);
    else if (!hasMatchingPlaceholders(entry))
      addError("mismatched placeholders: ", entry);
  }
  for (const auto& [key, entry] : missingEntries) addError("missing: ", entry);
  return errors;
}

} // namespace

class CompletenessTest : public QObject {
  Q_OBJECT

  std::vector<PoEntry> templateEntries_;

private slots:
  void initTestCase() {
    const QTemporaryDir directory;
    const QString path = directory.filePath("rafter.pot");
    QCOMPARE(test::runProgram({"python3",
                               test::getSourcePath("core/translation/write_template.py").string(),
                               path.toStdString()})
                 .exitCode,
             0);
    templateEntries_ = readPoFile(path.toStdString());
  }

  void templateHasCatalogAndBuiltInText() {
    MessageCatalog patterns;
    std::vector<std::string> singularKeys;
    singularKeys.reserve(templateEntries_.size());
    for (const PoEntry& entry : templateEntries_) {
      if (!entry.messageId.empty()) patterns.emplace(entry.messageId, entry.english);
      if (!entry.englishSingular.empty())
        patterns.emplace(singularKeys.emplace_back(entry.messageId + "[one]"),
                         entry.englishSingular);
    }
    QVERIFY(patterns == getMessageCatalog());
    for (const char* text : {"Size sweep", "Five-point stencil", "Heat spreads over a grid", "peak",
                             "Opteron X2 against Opteron X4"})
      QVERIFY2(std::ranges::contains(templateEntries_, text, &PoEntry::english), text);
  }

  void everyLanguageIsComplete_data() {
    QTest::addColumn<QString>("path");
    for (const auto& file : std::filesystem::directory_iterator(getResourcePath("translations")))
      QTest::newRow(file.path().stem().c_str()) << QString(file.path().c_str());
  }

  void everyLanguageIsComplete() {
    QFETCH(QString, path);
    const QStringList errors =
        findTranslationErrors(templateEntries_, readPoFile(path.toStdString()));
    QVERIFY2(errors.empty(), qPrintable(QString("%1 errors; see docs/translations.md\n%2")
                                            .arg(errors.size())
                                            .arg(errors.mid(0, 20).join('\n'))));
  }

  void reportsEachKindOfError() {
    std::vector<PoEntry> expected;
    for (const char* id : {"a", "b", "c", "d", "e", "f", "g"})
      expected.push_back({.messageId = id, .english = "{n:count} of {list|, }"});
    std::vector<PoEntry> actual(expected.begin(), expected.end() - 1);
    for (PoEntry& entry : actual) entry.translations = {"{list|、} {n:count}"};
    actual[1].translations = {""};
    actual[2].isFuzzy = true;
    actual[3].translations = {"{list} {n}"};
    actual[4].translations = {"{list} {n:count} {"};
    actual[5].english = "An earlier wording";
    QCOMPARE(findTranslationErrors(expected, actual),
             QStringList({"untranslated: b", "fuzzy: c", "mismatched placeholders: d",
                          "mismatched placeholders: e", "stale or unused: f", "missing: f",
                          "missing: g"}));
  }
};

RAFTER_TEST(CompletenessTest)
#include "completeness_test.moc"
