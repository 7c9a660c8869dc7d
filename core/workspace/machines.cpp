#include "core/workspace/machines.h"

#include "core/base/files.h"
#include "core/base/message.h"
#include "core/formats/tools/advisor.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"
#include "core/platform/host_info.h"
#include "core/workspace/any_file.h"

#include <QCryptographicHash>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>
#include <format>
#include <print>

namespace rafter::inline workspace {
namespace {

std::filesystem::path getDataDirectory(const char* subdirectory) {
  const QString data = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation);
  return std::filesystem::path(data.toStdString()) / "rafter" / subdirectory;
}

// One file for each fingerprint, so that nodes which share a home directory each keep their own.
std::filesystem::path getMachineCachePath(const std::string& device) {
  const QByteArray key = QByteArray::fromStdString(queryFingerprint(device));
  const QByteArray hash = QCryptographicHash::hash(key, QCryptographicHash::Sha256).toHex();
  return getDataDirectory("measured") / (hash.left(16).toStdString() + ".json");
}

struct CachedMachineFile {
  std::filesystem::path path;
  std::filesystem::file_time_type modificationTime;
  Machine machine;
};
thread_local std::optional<CachedMachineFile> lastLoadedFile;

void storeMachine(const std::filesystem::path& path, const Machine& machine) {
  createDirectories(path.parent_path());
  writeFile(path, serializeMachine(machine));
}

std::string makeMachineId(const std::string& name) {
  static const QRegularExpression separators("[^\\p{L}\\p{N}]+");
  const QStringList pieces =
      QString::fromStdString(name).toLower().left(48).split(separators, Qt::SkipEmptyParts);
  return pieces.empty() ? "machine" : pieces.join('-').toStdString();
}

bool pathExists(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

Machine loadMachineFile(const std::filesystem::path& path, std::optional<int> threadCount) {
  const auto makeError = [&](const std::string& message, const std::string& hint) {
    return InputError(Diagnostic{.message = message, .hint = hint, .file = path.string()});
  };
  const QString extension = QString::fromStdString(path.extension().string()).toLower();
  if (extension == ".xml")
    throw makeError(translateMessage("hardware.topology-no-rates"),
                    translateMessage("hardware.topology-no-rates-hint"));
  if (!QStringList{".json", ".csv", ".tsv", ".txt"}.contains(extension)) return loadMachine(path);

  const ImportResult imported = importAnyFile(path);
  if (imported.machines.empty() || !hasRates(imported.machines.front()))
    throw makeError(translateMessage("hardware.file-no-rates"),
                    translateMessage("hardware.file-no-rates-hint"));
  for (const Diagnostic& warning : imported.warnings)
    std::println(stderr, "{}", formatDiagnostic(warning));
  const auto oneThread = std::ranges::find(imported.machines, advisorOneThreadId, &Machine::id);
  return threadCount == 1 && oneThread != imported.machines.end() ? *oneThread
                                                                  : imported.machines.front();
}

} // namespace

// Several widgets call this at startup, so the file is reread only if it has changed.
std::optional<Machine> loadCachedMachine(const std::string& device) {
  try {
    const std::filesystem::path path = getMachineCachePath(device);
    std::error_code error;
    const auto modificationTime = std::filesystem::last_write_time(path, error);
    if (!lastLoadedFile || lastLoadedFile->path != path ||
        lastLoadedFile->modificationTime != modificationTime)
      lastLoadedFile = {path, modificationTime, loadMachine(path)};
    return lastLoadedFile->machine;
  } catch (const InputError&) {
    return std::nullopt; // missing or corrupt: measuring again fixes both
  }
}

void cacheMachine(const Machine& machine, const std::string& device) {
  lastLoadedFile.reset(); // two writes can fall in one tick of the file system's clock
  storeMachine(getMachineCachePath(device), machine);
}

void cacheMachineOrWarn(const Machine& machine, const std::string& device) {
  try {
    cacheMachine(machine, device);
  } catch (const InputError& inputError) {
    std::println(stderr, "warning: the measured rates were not saved: {}", inputError.what());
  }
}

bool shouldRemeasure(const Machine& cached, const std::string& device) {
  if (hasCondition(cached, ConditionKind::Battery) && !platform::isOnBattery()) return true;
  std::error_code timeError;
  const auto modificationTime =
      std::filesystem::last_write_time(getMachineCachePath(device), timeError);
  return (hasCondition(cached, ConditionKind::Busy) ||
          hasCondition(cached, ConditionKind::LowMemory)) &&
         !timeError &&
         std::filesystem::file_time_type::clock::now() - modificationTime >
             std::chrono::minutes(10);
}

Machine getHostMachine(const std::string& device, const TaskContext& context) {
  std::optional<Machine> cached = loadCachedMachine(device);
  if (cached && !shouldRemeasure(*cached, device)) return *std::move(cached);
  Machine machine = measureMachine({.device = device}, context);
  cacheMachineOrWarn(machine, device);
  return machine;
}

bool hasAnyMeasurement() {
  return pathExists(getDataDirectory("measured"));
}

std::filesystem::path getSavedMachinesDirectory() {
  return getDataDirectory("machines");
}

std::vector<Machine> loadSavedMachines(std::vector<std::string>* corruptFiles) {
  std::vector<Machine> machines;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator(getSavedMachinesDirectory(), error)) {
    if (entry.path().extension() != ".json") continue;
    try {
      machines.push_back(loadMachine(entry.path()));
      machines.back().id = entry.path().stem().string();
    } catch (const InputError& inputError) {
      if (corruptFiles) corruptFiles->push_back(formatDiagnostic(inputError.diagnostic()));
    }
  }
  std::ranges::sort(machines, {}, &Machine::id);
  return machines;
}

Machine saveMachine(Machine machine) {
  const std::string stem = makeMachineId(machine.name);
  const auto path = [&] { return getSavedMachinesDirectory() / (machine.id + ".json"); };
  machine.id = stem;
  for (int copy = 2; machine.id == hostMachineId || preset(machine.id) || pathExists(path());
       ++copy)
    machine.id = std::format("{}-{}", stem, copy);
  storeMachine(path(), machine);
  return machine;
}

Machine resolveMachine(const std::string& idOrFile, const TaskContext& context,
                       std::optional<int> threadCount) {
  if (idOrFile.empty() || idOrFile == hostMachineId) return getHostMachine({}, context);
  if (auto found = preset(idOrFile)) return *std::move(found);
  if (pathExists(idOrFile)) return loadMachineFile(idOrFile, threadCount);
  if (idOrFile.find_first_of("./") != std::string::npos) return loadMachine(idOrFile);
  if (const auto saved = getSavedMachinesDirectory() / (idOrFile + ".json"); pathExists(saved)) {
    Machine machine = loadMachine(saved);
    machine.id = idOrFile;
    return machine;
  }
  throw InputError(translateMessage("hardware.not-found", {{"name", idOrFile}}),
                   translateMessage("hardware.not-found-hint"));
}

} // namespace rafter::inline workspace
