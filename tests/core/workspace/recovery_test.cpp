#include "core/machine/presets.h"
#include "core/workspace/recovery.h"
#include "tests/support/test.h"

#include <QDir>
#include <QStandardPaths>

using namespace rafter;

class RecoveryTest : public QObject {
  Q_OBJECT

  static Document makeTitledDocument(const std::string& title) {
    return {.scene = {.machine = *preset("v100"), .view = {.title = title}}};
  }

  static qsizetype countRecoveryFiles() {
    const QString data = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
    return QDir(data + "/drafts").entryList({"*.rafter"}).size();
  }

private slots:
  void recoveryFileIsAbandonedOnlyWhenUnlocked() {
    auto recoveryFile = std::make_unique<RecoveryFile>();
    recoveryFile->write(makeTitledDocument("Übung 3"), "/lectures/第三.rafter", "1234");
    QCOMPARE(recoveryFile->originDigest(), "1234");
    QVERIFY(RecoveryFile::findAbandoned().empty());
    recoveryFile.reset();
    const auto found = RecoveryFile::findAbandoned();
    QCOMPARE(found.size(), 1U);
    QCOMPARE(found[0]->loadContents().scene.view.title, "Übung 3");
    QCOMPARE(found[0]->readOriginPath().string(), "/lectures/第三.rafter");
    QVERIFY(RecoveryFile::findAbandoned().empty()); // a second window is not offered it too
    found[0]->discard();
    QCOMPARE(countRecoveryFiles(), 0);
  }

  void recoveryFileExistsWhileModified() {
    Session session(makeTitledDocument(""));
    auto autosave = std::make_unique<Autosave>(session);
    const auto retitle = [&](const char* title) {
      session.editScene("Title", [title](Scene& scene) { scene.view.title = title; });
    };
    retitle("one");
    QTRY_COMPARE(countRecoveryFiles(), 1);
    session.markSaved();
    autosave->setOrigin("one.rafter");
    QTRY_COMPARE(countRecoveryFiles(), 0);
    retitle("two");
    QTRY_COMPARE(countRecoveryFiles(), 1);
    autosave.reset();
    QCOMPARE(countRecoveryFiles(), 0);
  }
};

RAFTER_TEST(RecoveryTest)
#include "recovery_test.moc"
