#include "core/base/catalog/catalog.h"
#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "tests/support/test.h"

#include <QRegularExpression>
#include <QSet>

#include <set>

using namespace rafter;

namespace {

struct MessageCall {
  QString location;
  QStringList ids;
  QSet<QString> argumentNames;
};

// Reads the makeMessage or translateMessage call whose arguments begin at `start`. An id is a
// string literal in the first argument, and a name is one that opens a pair in the second.
MessageCall readMessageCall(const QString& source, qsizetype start) {
  MessageCall call;
  bool isInIdArgument = true;
  for (qsizetype index = start, depth = 0; depth >= 0 && index < source.size(); ++index) {
    const QChar character = source[index];
    if (character == '"') {
      const qsizetype end = source.indexOf('"', index + 1);
      const QString literal = source.sliced(index + 1, end - index - 1);
      if (isInIdArgument && depth == 0) call.ids << literal;
      if (!isInIdArgument && depth == 2 && source[index - 1] == '{') call.argumentNames << literal;
      index = end;
    } else if (character == '(' || character == '{') {
      ++depth;
    } else if (character == ')' || character == '}') {
      --depth;
    } else if (character == ',' && depth == 0) {
      isInIdArgument = false;
    }
  }
  return call;
}

std::vector<MessageCall> findMessageCalls() {
  static const QRegularExpression opening(
      R"((?<!^Message )(?<!^std::string )(?<!^QString )\b(?:makeMessage|translate(?:Message|Label))\()",
      QRegularExpression::MultilineOption);
  std::vector<MessageCall> calls;
  for (const char* root : {"core", "ui", "app"})
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(test::getSourcePath(root))) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") continue;
      const QString source = QString::fromStdString(readFile(entry.path(), 1'000'000));
      for (const QRegularExpressionMatch& match : opening.globalMatch(source)) {
        calls.push_back(readMessageCall(source, match.capturedEnd()));
        calls.back().location = QString("%1:%2")
                                    .arg(entry.path().c_str())
                                    .arg(source.first(match.capturedEnd()).count('\n') + 1);
      }
    }
  return calls;
}

// The names in every plural form of `id`.
QSet<QString> collectPlaceholderNames(const QString& id) {
  static const QRegularExpression placeholder(R"(\{(\w+))");
  QSet<QString> names;
  for (const QString& key : {id, id + "[one]"}) {
    const auto entry = getMessageCatalog().find(key.toStdString());
    if (entry == getMessageCatalog().end()) continue;
    if (key != id) names << "count";
    const QString pattern = QString::fromStdString(std::string(entry->second));
    for (const auto& match : placeholder.globalMatch(pattern)) names << match.captured(1);
  }
  return names;
}

QString listNames(const QSet<QString>& names) {
  QStringList sorted = names.values();
  sorted.sort();
  return sorted.join(' ');
}

} // namespace

class CatalogTest : public QObject {
  Q_OBJECT

private slots:
  void callsAndCatalogHaveSameIdsAndArguments() {
    QStringList errors;
    std::set<std::string, std::less<>> usedIds;
    for (const MessageCall& call : findMessageCalls()) {
      if (call.ids.empty()) errors << call.location + ": the id is not a literal";
      QSet<QString> placeholders;
      for (const QString& id : call.ids) {
        usedIds.insert(id.toStdString());
        if (!getMessageCatalog().contains(id.toStdString()))
          errors << call.location + ": the catalog lacks " + id;
        placeholders += collectPlaceholderNames(id);
      }
      if (placeholders != call.argumentNames)
        errors << call.location + ": the arguments are [" + listNames(call.argumentNames) +
                      "], and the placeholders are [" + listNames(placeholders) + "]";
    }
    for (const auto& [key, pattern] : getMessageCatalog())
      if (!usedIds.contains(key.substr(0, key.find('['))))
        errors << "no call uses " + QString::fromStdString(std::string(key));
    QVERIFY2(errors.empty(), qPrintable(errors.join('\n')));
  }

  // A literal sentence would stay English in every locale.
  void coreThrowsNoLiteralSentences() {
    static const QRegularExpression literalSentence(
        R"((\b(InputError|reject)\((\w+,)?|\.(message|hint) =)\s*(std::format\(\s*)?\x22[^\x22 ]+ [^\x22 ]+ )");
    QStringList locations;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(test::getSourcePath("core"))) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") continue;
      const QString source = QString::fromStdString(readFile(entry.path(), 1'000'000));
      for (const QRegularExpressionMatch& match : literalSentence.globalMatch(source))
        locations << QString("%1: %2").arg(entry.path().c_str(), match.captured());
    }
    QVERIFY2(locations.empty(), qPrintable(locations.join('\n')));
  }

  void entriesAreUniqueAndWellFormed() {
    static const QRegularExpression syntax(
        R"(^[a-z]+\.[a-z0-9-]+(\[one\])? = ([^{}]|\{\w+)"
        R"((:(count|capacity|bytes|seconds|percent|number|translated|[1-9]))?(\|[^{}|]+){0,2}\})+$)");
    for (const auto& [key, pattern] : getMessageCatalog()) {
      const QString line = QString::fromStdString(std::string(key).append(" = ").append(pattern));
      QVERIFY2(getMessageCatalog().count(key) == 1, qPrintable("duplicate id: " + line));
      QVERIFY2(syntax.match(line).hasMatch(), qPrintable("invalid syntax: " + line));
    }
  }

  void formatsValuesByTypeAndStyle() {
    QCOMPARE(formatMessage("{n} {n:count} {n:capacity} {x} {x:2} {x:percent} {x:seconds}",
                           {{"n", 65536}, {"x", 0.6543}}),
             "65536 65\u00a0536 64 KiB 0.654 0.65 65% 0.654 s");
    QCOMPARE(formatMessage("{n:count}", {{"n", UINT64_MAX}}),
             "18\u00a0446\u00a0744\u00a0073\u00a0709\u00a0551\u00a0615");
    QCOMPARE(formatMessage("{a} / {a|+} / {a|, | and }", {{"a", std::vector{1, 2, 3}}}),
             "1, 2, 3 / 1+2+3 / 1, 2 and 3");
  }

  void selectsPluralFormByCount() {
    const auto formatCycles = [](double count) {
      return formatMessage(makeMessage("common.cycles", {{"count", count}}));
    };
    QCOMPARE(formatCycles(0), "0 cycles");
    QCOMPARE(formatCycles(1), "1 cycle");
    QCOMPARE(formatCycles(1.5), "1.5 cycles");
  }

  void doesNotExpandPlaceholdersInArguments() {
    QCOMPARE(formatMessage(makeMessage("sizes.assignment", {{"name", "{value}"}, {"value", 3}})),
             "{value} = 3");
  }

  void preservesTypesThroughJson() {
    const Message message =
        joinSentences({makeMessage("common.cycles", {{"count", 2.0}}),
                       {},
                       makeMessage("sizes.assignment", {{"name", "n"}, {"value", INT64_MAX}})});
    QVERIFY(parseJson(serializeJson(Json(message)), "").get<Message>() == message);
    QCOMPARE(formatMessage(message),
             "2 cycles n = 9\u00a0223\u00a0372\u00a0036\u00a0854\u00a0775\u00a0807");
  }
};

RAFTER_TEST(CatalogTest)
#include "catalog_test.moc"
