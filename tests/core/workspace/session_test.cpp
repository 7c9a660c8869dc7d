#include "core/base/files.h"
#include "core/machine/presets.h"
#include "core/workspace/session.h"
#include "tests/support/test.h"

#include <QSignalSpy>
#include <QTemporaryDir>

using namespace rafter;
using namespace rafter::test;

class SessionTest : public QObject {
  Q_OBJECT

  static KernelSource makeLoopSource(const std::string& statement) {
    return {.text =
                "void f(int n, double* a) {\n for (int i = 0; i < n; i++)\n" + statement + "\n}"};
  }

  static Document makeLoopDocument(const std::string& statement) {
    Scene scene{.machine = *preset("xeon-e5-2680")};
    scene.addKernel(
        {.name = "loop", .definition = makeLoopSource(statement), .sizes = {{"n", 1000}}});
    return {.scene = scene};
  }

  static void typeStatement(Session& session, const std::string& statement) {
    session.editSelectedKernel(
        "Type", [&](Kernel& kernel) { kernel.definition = makeLoopSource(statement); }, "typing");
  }

  static std::uint64_t waitForFlops(Session& session) {
    if (!QTest::qWaitFor([&] { return session.isIdle(); }, 30'000)) return 0;
    const auto& analysis = session.selectedResult()->analysis;
    return analysis ? analysis->counts.flops : 0;
  }

private slots:
  void mergesEditsIntoOneUndoStep() {
    Session session(makeLoopDocument("a[i] += 1;"));
    const Document first = session.document();
    typeStatement(session, "a[i] += 1 + a[i];");
    typeStatement(session, "a[i] += 1 + a[i] * 2;");
    QCOMPARE(waitForFlops(session), 3000U);
    QVERIFY(session.isModified());
    session.undo();
    QVERIFY(session.document() == first);
    QVERIFY(!session.isModified());
    QCOMPARE(waitForFlops(session), 1000U);
    session.redo();
    QCOMPARE(waitForFlops(session), 3000U);
  }

  void undoRestoresCachedResult() {
    Session session(makeLoopDocument("a[i] += 1;"));
    QCOMPARE(waitForFlops(session), 1000U);
    typeStatement(session, "a[i] += 2 * a[i];");
    QCOMPARE(waitForFlops(session), 2000U);
    session.undo();
    QVERIFY(session.isIdle());
    QCOMPARE(session.selectedResult()->analysis->counts.flops, 1000U);
  }

  void prefetchesNextStep() {
    Document document = makeLoopDocument("a[i] += 1;");
    document.steps = {{.scene = document.scene},
                      {.scene = makeLoopDocument("a[i] += 2 * a[i];").scene}};
    document.currentStep = 0;
    Session session(document);
    // Undoing before the event loop runs means that only a prefetch can have analyzed the step.
    const auto readyOnArrival = [&] {
      session.editScene("Next", [&](Scene& scene) { scene = document.steps[1].scene; });
      const bool ready =
          session.isIdle() && session.selectedResult()->analysis->counts.flops == 2000;
      session.undo();
      return ready;
    };
    QCOMPARE(waitForFlops(session), 1000U);
    QTRY_VERIFY_WITH_TIMEOUT(readyOnArrival(), 30'000);
  }

  void reloadsExternallyEditedHeader() {
    const QTemporaryDir directory;
    const std::filesystem::path header = directory.filePath("term.h").toStdString();
    writeFile(header, "#define TERM 1\n");
    Document document = makeLoopDocument("a[i] += TERM;");
    auto& source = std::get<KernelSource>(document.scene.kernels.front().definition);
    source.text.insert(0, "#include \"term.h\"\n");
    source.file = directory.filePath("loop.c").toStdString();
    Session session(document);
    QCOMPARE(waitForFlops(session), 1000U);
    writeFile(header, "#define TERM 2 * a[i]\n");
    session.recheckHeaders();
    QCOMPARE(waitForFlops(session), 2000U);
  }

  void failedOrEmptyEditAddsNoUndoStep() {
    Session session(makeLoopDocument("a[i] += 1;"));
    session.editScene("Nothing", [](Scene&) {});
    const std::string errorText = captureErrorMessage([&] {
      session.editScene("Half", [](Scene& scene) {
        scene.kernels.clear();
        throw InputError("no");
      });
    });
    QCOMPARE(errorText, "no");
    QCOMPARE(session.scene().kernels.size(), 1U);
    QVERIFY(session.undoText().isEmpty());
  }

  void navigationIsUndoableButNotModification() {
    Session session(makeLoopDocument("a[i] += 1;"));
    session.navigate(
        "Look", [](Document& document) { document.scene.view.detail = DetailViewKind::Caches; });
    QVERIFY(!session.isModified());
    session.undo();
    QCOMPARE(session.scene().view.detail, DetailViewKind::None);
  }

  void parseErrorKeepsStaleResult() {
    Session session(makeLoopDocument("a[i] += 1;"));
    QCOMPARE(waitForFlops(session), 1000U);
    typeStatement(session, "a[i] += ;");
    QCOMPARE(waitForFlops(session), 1000U);
    QVERIFY(session.selectedResult()->stale);
    QCOMPARE(session.selectedResult()->diagnostics.at(0).range.line, 3);
    typeStatement(session, "a[i] += 2 * a[i];");
    QCOMPARE(waitForFlops(session), 2000U);
    QVERIFY(!session.selectedResult()->stale);
  }

  void codeKernelDropsNumericResult() {
    Session session(makeLoopDocument("a[i] += ;"));
    session.editSelectedKernel("Numbers", [](Kernel& kernel) {
      NumericKernel numbers;
      numbers.intensity[MemoryLevel::Dram] = 1;
      kernel.definition = numbers;
    });
    QVERIFY(session.selectedResult()->analysis);
    session.undo();
    QVERIFY(!session.selectedResult()->analysis);
    QTRY_VERIFY_WITH_TIMEOUT(session.isIdle(), 30'000);
    QVERIFY(!session.selectedResult()->analysis);
  }

  void neverDeliversOutdatedResult() {
    Session session(makeLoopDocument("a[i] += 1;"));
    int outdated = 0;
    connect(&session, &Session::resultsChanged, &session, [&] {
      const KernelResult& result = *session.selectedResult();
      if (result.analysis && !result.refining)
        outdated += result.analysis->sizes != session.selectedKernel()->sizes ? 1 : 0;
    });
    for (std::int64_t n = 1; n <= 60; ++n) {
      session.editSelectedKernel("Size", [n](Kernel& kernel) { kernel.sizes["n"] = n * 100'000; });
      QTest::qWait(static_cast<int>(n % 4));
    }
    QCOMPARE(waitForFlops(session), 6'000'000U);
    QCOMPARE(outdated, 0);
  }

  void redactsConcealedResult() {
    Session session(makeLoopDocument("a[i] += 1;"));
    QCOMPARE(waitForFlops(session), 1000U);
    const QSignalSpy spy(&session, &Session::resultsChanged);
    session.editScene("Ask",
                      [](Scene& scene) { scene.view.concealedKernelId = scene.selectedKernelId; });
    QCOMPARE(spy.count(), 1);
    QVERIFY(session.selectedResult()->concealed);
    QVERIFY(!session.selectedResult()->analysis);
    QVERIFY(session.allResults().begin()->second.analysis);
  }
};

RAFTER_TEST(SessionTest)
#include "session_test.moc"
