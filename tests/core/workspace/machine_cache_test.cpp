#include "core/base/files.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"
#include "core/platform/host_info.h"
#include "core/workspace/machines.h"
#include "tests/support/test.h"

using namespace rafter;

class MachineCacheTest : public QObject {
  Q_OBJECT

  std::optional<QTemporaryDir> data_;
  QByteArray savedDataHome_;

  std::filesystem::path getCacheFilePath() const {
    return *std::filesystem::directory_iterator(data_->path().toStdString() + "/rafter/measured");
  }
  void backdateCacheFile() const {
    const auto written = std::filesystem::last_write_time(getCacheFilePath());
    std::filesystem::last_write_time(getCacheFilePath(), written - std::chrono::minutes(11));
  }

private slots:
  void init() {
    savedDataHome_ = qgetenv("XDG_DATA_HOME");
    qputenv("XDG_DATA_HOME", data_.emplace().path().toUtf8());
  }
  void cleanup() { qputenv("XDG_DATA_HOME", savedDataHome_); }

  void onlyDisturbedMeasurementExpires() {
    const Machine idle = *preset("xeon-e5-2680");
    Machine busy = idle;
    busy.conditions = {{.kind = ConditionKind::Busy}};
    Machine lowMemory = idle;
    lowMemory.conditions = {{.kind = ConditionKind::LowMemory}};
    cacheMachine(busy);
    QVERIFY(!shouldRemeasure(lowMemory));
    QVERIFY(!shouldRemeasure(busy));
    backdateCacheFile();
    QVERIFY(shouldRemeasure(lowMemory));
    QVERIFY(shouldRemeasure(busy));
    QVERIFY(!shouldRemeasure(idle));
  }

  void batteryMeasurementExpiresOnMainsPower() {
    Machine machine = *preset("xeon-e5-2680");
    machine.conditions = {{.kind = ConditionKind::Battery}};
    cacheMachine(machine);
    QCOMPARE(shouldRemeasure(machine), !platform::isOnBattery());
  }

  void detectsExternalFileChanges() {
    Machine machine = *preset("xeon-e5-2680");
    cacheMachine(machine);
    backdateCacheFile();
    QVERIFY(loadCachedMachine() == machine);
    machine.name = "Measured elsewhere";
    writeFile(getCacheFilePath(), serializeMachine(machine));
    QVERIFY(loadCachedMachine() == machine);
    std::filesystem::remove(getCacheFilePath());
    QVERIFY(!loadCachedMachine());
  }
};

RAFTER_TEST(MachineCacheTest)
#include "machine_cache_test.moc"
