#include "core/base/files.h"
#include "core/base/localized_number.h"
#include "core/base/number_format.h"
#include "core/translation/languages.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <future>

using namespace rafter;

class LocaleTest : public QObject {
  Q_OBJECT

private slots:
  void formatsNumbersInLocale() {
    const auto formatSamples = [](const char* localeId) {
      const ScopedLocale scope(localeId);
      return formatMessage("{a} {b} {c} {d:seconds} {e:percent} {list}",
                           {{"a", 0.25},
                            {"b", 67000.0},
                            {"c", 1.2e15},
                            {"d", 0.0072},
                            {"e", 0.9737},
                            {"list", std::vector{0.5, 2.0}}});
    };
    QCOMPARE(formatSamples("en"), "0.25 67\u00a0000 1.2e15 7.2 ms 97.4% 0.5, 2");
    QCOMPARE(formatSamples("zh"), "0.25 67\u00a0000 1.2e15 7.2 ms 97.4% 0.5, 2");
    QCOMPARE(formatSamples("de"), "0,25 67\u00a0000 1,2e15 7,2 ms 97,4\u00a0% 0,5; 2");
  }

  void readsUnambiguousNumbersInEveryLocale() {
    for (const std::string& id : getLocaleIds()) {
      const ScopedLocale scope(id);
      for (const char* text :
           {"0.25", "0,25", "0,250", "1 / 4", "0,5/2", "2^-2", "０。２５", ",25"})
        QCOMPARE(parseLocalizedNumber(text), 0.25);
      for (const char* text : {"1,250.5", "1.250,5", "1 250,5", "1250,500", "1,2505e3"})
        QCOMPARE(parseLocalizedNumber(text), 1250.5);
      for (const char* text :
           {"1,000,000", "1.000.000", "1 000 000", "1\u00a0000\u00a0000", "1e6"}) {
        QCOMPARE(parseLocalizedNumber(text), 1e6);
        QCOMPARE(parseLocalizedInteger(text).value_or(0), 1'000'000);
      }
      for (const char* text : {"", "1 2", "1,2,3", "12.34.56", "1,00,000", "1/0", "4 apples"})
        QVERIFY2(!parseLocalizedNumber(text) && describeAmbiguousNumber(text).empty(), text);
      for (const double value : {1.125, -999.5, 67000.0, 0.001, 1.5e20}) {
        QCOMPARE(parseLocalizedNumber(formatNumber(value, 6)), value);
        QCOMPARE(parseLocalizedNumber(formatEditableNumber(value, 8)), value);
      }
    }
  }

  void rejectsSeparatorWithTwoReadings() {
    QCOMPARE(parseLocalizedNumber("1.250"), 1.25);
    QVERIFY(!parseLocalizedNumber("1,250") && !parseLocalizedInteger("4.000"));
    QCOMPARE(formatMessage(describeAmbiguousNumber("1,250")),
             "The number is ambiguous: “1,250” could mean 1.25 or 1250.");

    const ScopedLocale german("de");
    QCOMPARE(parseLocalizedNumber("1,000"), 1);
    QCOMPARE(parseLocalizedInteger("2,5e6 / 1 000").value_or(0), 2500);
    QVERIFY(!parseLocalizedNumber("1.250") && !parseLocalizedNumber("2 / 1.000"));
    QVERIFY(!parseLocalizedInteger("4,000") && !parseLocalizedInteger("2*4.000"));
    QCOMPARE(formatMessage(describeAmbiguousNumber("1.250")),
             "Die Zahl ist mehrdeutig: „1.250“ kann 1,25 oder 1250 bedeuten.");
    QCOMPARE(parseNumber("1.250"), 1.25); // code and files
  }

  void scopesNestAndStayOnTheirThread() {
    const ScopedLocale german("de");
    {
      const ScopedLocale unknown("../de");
      QCOMPARE(getLocaleId(), "en");
    }
    QCOMPARE(getLocaleId(), "de");
    QCOMPARE(std::async(std::launch::async, getLocaleId).get(), "en");
  }

  // Polish has three plural forms for integers, and a decimal comma.
  void anotherLanguageIsOneFile() {
    const QTemporaryDir directory;
    const std::filesystem::path path = directory.filePath("pl.po").toStdString();
    writeFile(path, R"(msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\n"

msgctxt "common.cycles"
msgid "{count} cycle"
msgid_plural "{count} cycles"
msgstr[0] "{count} cykl"
msgstr[1] "{count} cykle"
msgstr[2] "{count} cykli"

msgctxt "number.days"
msgid "An earlier wording"
msgstr "{days} dni"

#, fuzzy
msgid "Dark"
msgstr "Ciemny"

msgid "Light"
msgstr "Jasny"
)");
    registerLocale("pl", [path] { return loadTranslations(path); });
    const ScopedLocale polish("pl");
    const auto formatCycles = [](double count) {
      return translateMessage("common.cycles", {{"count", count}});
    };
    QCOMPARE(formatCycles(1), "1 cykl");
    QCOMPARE(formatCycles(22), "22 cykle");
    QCOMPARE(formatCycles(12), "12 cykli");
    QCOMPARE(formatSeconds(2.5 * 86400), "2,5 days");
    QCOMPARE(translateText("Light"), "Jasny");
    QCOMPARE(translateText("Dark"), "Dark");
    QCOMPARE(getNativeLanguageName("pl"), "polski");
  }

  void reportsLineOfInvalidFile() {
    const QTemporaryDir directory;
    const std::filesystem::path path = directory.filePath("fr.po").toStdString();
    VERIFY_CONTAINS(test::captureErrorMessage([&] { loadTranslations(path); }), "fr.po: ");
    writeFile(path, "msgid \"a\"\nmsgstr \"b\"\nmsgxx \"c\"\n");
    VERIFY_CONTAINS(test::captureErrorMessage([&] { loadTranslations(path); }), "fr.po:3: ");
  }

  void matchesSystemLanguages() {
    QCOMPARE(matchLocale({"de-AT"}), "de");
    QCOMPARE(matchLocale({"fr-FR", "zh-Hans-CN", "de"}), "zh");
    QCOMPARE(matchLocale({"en-GB", "de"}), "en");
    QCOMPARE(matchLocale({"C"}), "en");
  }
};

RAFTER_TEST(LocaleTest)
#include "locale_test.moc"
