#include "core/base/files.h"
#include "core/platform/host_info.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <map>

using namespace rafter;

// The files are laid out as in the kernel's documents on cgroups and on the power supply class.
class HostInfoTest : public QObject {
  Q_OBJECT

  using Files = std::map<std::string, std::string>;

  static void writeFiles(const std::filesystem::path& directory, const Files& files) {
    for (const auto& [name, text] : files) {
      createDirectories((directory / name).parent_path());
      writeFile(directory / name, text + "\n");
    }
  }

  static int readQuota(const std::string& membership, const Files& groups) {
    const QTemporaryDir directory;
    const std::filesystem::path root = directory.path().toStdString();
    writeFiles(root, {{"proc/self/cgroup", membership}});
    writeFiles(root / "sys/fs/cgroup", groups);
    return platform::getCpuQuota(root);
  }

  static bool detectBattery(const std::map<std::string, Files>& supplies) {
    const QTemporaryDir directory;
    const std::filesystem::path root = directory.path().toStdString();
    for (const auto& [name, files] : supplies)
      writeFiles(root / "sys/class/power_supply" / name, files);
    return platform::isOnBattery(root);
  }

  static Files battery(const char* status) { return {{"type", "Battery"}, {"status", status}}; }
  static Files mains(const char* online) { return {{"type", "Mains"}, {"online", online}}; }

private slots:
  void roundsQuotaDownToWholeCpus() {
    QCOMPARE(readQuota("0::/", {{"cpu.max", "400000 100000"}}), 4);
    QCOMPARE(readQuota("0::/", {{"cpu.max", "125000 50000"}}), 2);
    QCOMPARE(readQuota("0::/", {{"cpu.max", "50000 100000"}}), 1);
    QCOMPARE(readQuota("0::/", {{"cpu.max", "max 100000"}}), 0);
    QCOMPARE(readQuota("0::/", {}), 0);
    QCOMPARE(readQuota("", {}), 0);
  }

  void usesSmallestAncestorQuota() {
    QCOMPARE(readQuota("0::/jobs/mine/step", {{"jobs/cpu.max", "800000 100000"},
                                              {"jobs/mine/cpu.max", "300000 100000"},
                                              {"jobs/mine/step/cpu.max", "max 100000"},
                                              {"jobs/other/cpu.max", "100000 100000"}}),
             3);
  }

  // Such a container sees its own group at the top, under another name than it is listed by.
  void acceptsCgroupV1ControllersInAnyOrder() {
    Files groups{{"cpu/cpu.cfs_quota_us", "200000"}, {"cpu/cpu.cfs_period_us", "100000"}};
    for (const std::string controllers : {"cpu", "cpu,cpuacct", "cpuacct,cpu"})
      QCOMPARE(readQuota("5:memory:/docker/1f\n4:" + controllers + ":/docker/1f\n0::/", groups), 2);
    QCOMPARE(readQuota("3:cpuset:/docker/1f\n2:cpuacct:/docker/1f", groups), 0);
    groups["cpu/cpu.cfs_quota_us"] = "-1";
    QCOMPARE(readQuota("4:cpu,cpuacct:/", groups), 0);
  }

  void detectsUnpluggedLaptop() {
    QVERIFY(detectBattery({{"AC", mains("0")}, {"BAT0", battery("Discharging")}}));
    QVERIFY(detectBattery({{"BAT0", battery("Not charging")}, {"BAT1", battery("Discharging")}}));
  }

  void ignoresBatteryWhenMainsIsOnline() {
    for (const char* status : {"Charging", "Full", "Not charging", "Discharging"})
      QVERIFY2(!detectBattery({{"AC", mains("1")}, {"BAT0", battery(status)}}), status);
  }

  void ignoresPeripheralBattery() {
    Files mouse = battery("Discharging");
    mouse["scope"] = "Device";
    QVERIFY(!detectBattery({{"hidpp_battery_0", mouse}}));
    QVERIFY(!detectBattery({}));
  }
};

RAFTER_TEST(HostInfoTest)
#include "host_info_test.moc"
