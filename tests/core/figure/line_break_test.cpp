#include "core/base/join.h"
#include "core/figure/layout/text_layouter.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::figure;

class LineBreakTest : public QObject {
  Q_OBJECT

  // Each character is one unit wide.
  static std::string wrapToColumns(const std::string& text, int columnCount) {
    const TextLayouter layouter([](const std::string& part, int, bool) {
      return static_cast<double>(QString::fromStdString(part).size());
    });
    std::vector<std::string> lines;
    for (const TextRow& row : layouter.wrapText({.text = text}, columnCount, SIZE_MAX))
      lines.push_back(row.text);
    return join(lines, "|");
  }

private slots:
  void breaksBetweenChineseCharacters() {
    QCOMPARE(wrapToColumns("受 DRAM 带宽限制的核函数", 10), "受 DRAM 带宽限|制的核函数");
  }

  void keepsPunctuationWithItsCharacter() {
    QCOMPARE(wrapToColumns("算术强度，运算", 4), "算术强|度，运算");
    QCOMPARE(wrapToColumns("算术强（运算）", 4), "算术强|（运算）");
  }

  void keepsLatinWordsAndNumbersWhole() {
    QCOMPARE(wrapToColumns("峰值为 16 GFLOP/s", 12), "峰值为 16|GFLOP/s");
    QCOMPARE(wrapToColumns("n = 65\u00a0536", 8), "n =|65\u00a0536");
  }

  void breaksLongCompoundAfterHyphen() {
    QCOMPARE(wrapToColumns("DRAM-Bandbreite", 11), "DRAM-|Bandbreite");
    QCOMPARE(wrapToColumns("Bandbreite", 6), "Bandbr|eite");
  }
};

RAFTER_TEST(LineBreakTest)
#include "line_break_test.moc"
