#include "ui/lesson/export/export_dialog.h"

#include "core/base/locale.h"
#include "core/base/output_file.h"
#include "core/figure/series/series_table.h"
#include "core/figure/table.h"
#include "core/workspace/background_worker.h"
#include "ui/details/details.h"
#include "ui/lesson/export/export_content.h"
#include "ui/lesson/export/output_file_field.h"
#include "ui/lesson/export/page_browser.h"
#include "ui/lesson/export/page_settings_form.h"
#include "ui/lesson/export/web_page_form.h"
#include "ui/lesson/export/worksheet_form.h"
#include "ui/lesson/web/web_page.h"
#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QGuiApplication>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QStandardItemModel>

#include <algorithm>
#include <stop_token>

namespace rafter::ui {
namespace {

class ExportDialog : public QDialog {
public:
  ExportDialog(Session& session, QWidget* parent, ExportContent content)
      : QDialog(parent), session_(session) {
    setWindowTitle(translateLabel("export.title"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* form = new QFormLayout;
    addContentRows(*form, content);
    pageSettings_ = new PageSettingsForm(*form, session.scene().view, this);
    outputFile_ = new OutputFileField(*form, this);
    auto* side = new QVBoxLayout;
    side->addLayout(form);
    side->addWidget(webPageForm_);
    side->addWidget(worksheetForm_);
    side->addWidget(message_);
    side->addStretch();
    side->addWidget(makeButtons());
    auto* columns = new QHBoxLayout(this);
    columns->addWidget(browser_, 1);
    columns->addLayout(side);

    connect(contentBox_, &QComboBox::currentIndexChanged, this, &ExportDialog::applyContent);
    connect(pageSettings_, &PageSettingsForm::pageChanged, this, [this] {
      asksQuestions() ? rebuildPages() : browser_->setPageSettings(pageSettings_->buildPage());
    });
    connect(browser_, &PageBrowser::pageShown, this, [this] {
      if (isWebPageSelected() && preparedSteps_ && !browser_->pages().empty())
        webPageForm_->showStep(*preparedSteps_, getStepRange().first - 1 + browser_->pageIndex());
      refreshControls();
    });
    connect(worksheetForm_, &WorksheetForm::changed, this, &ExportDialog::rebuildPages);
    connect(outputFile_, &OutputFileField::pathChanged, this, [this] {
      if (outputFile_->isHtmlSelected())
        contentBox_->setCurrentIndex(static_cast<int>(ExportContent::WebPage));
      refreshControls();
    });
    connect(webPageForm_, &WebPageForm::errorChanged, this, &ExportDialog::refreshControls);
    connect(&session, &Session::resultsChanged, this, [this] {
      if (!showsSteps()) rebuildPages();
    });
    connect(&stepWorker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
      pageError_ = QString::fromStdString(formatDiagnostic(diagnostic));
      refreshControls();
    });
    applyContent();
    resize(1000, 460);
    saveButton_->setDefault(true);
    outputFile_->setFocus();
  }

  // While files are being written, closing cancels that first.
  void done(int resultCode) override {
    if (!writeProgress_) return QDialog::done(resultCode);
    writeStopSource_.request_stop();
  }

private:
  void addContentRows(QFormLayout& form, ExportContent content) {
    contentBox_ = addComboBoxRow(form, translateLabel("export.content"), {});
    auto* items = qobject_cast<QStandardItemModel*>(contentBox_->model());
    for (int index = 0;; ++index) {
      const ContentDescriptor descriptor = describeContent(static_cast<ExportContent>(index));
      if (descriptor.label.isEmpty()) break;
      contentBox_->addItem(descriptor.label);
      if (!isContentAvailable(static_cast<ExportContent>(index), session_.document())) {
        items->item(index)->setEnabled(false);
        items->item(index)->setToolTip(descriptor.requirement);
      }
    }
    contentBox_->setCurrentIndex(static_cast<int>(content));
    firstStepBox_->setAccessibleName(translateLabel("export.first-step"));
    lastStepBox_->setAccessibleName(translateLabel("export.last-step"));
    for (QSpinBox* box : {firstStepBox_, lastStepBox_}) {
      box->setRange(1, std::max(1, static_cast<int>(session_.document().steps.size())));
      box->setValue(box == firstStepBox_ ? 1 : box->maximum());
      connect(box, &QSpinBox::valueChanged, this, &ExportDialog::rebuildPages);
    }
    auto* row = new QHBoxLayout;
    row->addWidget(firstStepBox_, 1);
    row->addWidget(makeLabel("–"));
    row->addWidget(lastStepBox_, 1);
    form.addRow(translateLabel("export.steps"), row);
  }

  QDialogButtonBox* makeButtons() {
    auto* buttons = new QDialogButtonBox;
    copyButton_ = buttons->addButton(translateLabel("export.copy"), QDialogButtonBox::ActionRole);
    QPushButton* cancelButton =
        buttons->addButton(translateLabel("export.cancel"), QDialogButtonBox::RejectRole);
    saveButton_ = buttons->addButton(translateLabel("export.save"), QDialogButtonBox::AcceptRole);
    saveButton_->setProperty("role", "primary");
    copyButton_->setToolTip(translateLabel("export.copy-tip"));
    for (QPushButton* button : {copyButton_, cancelButton, saveButton_})
      button->setAccessibleName(button->text());
    connect(copyButton_, &QPushButton::clicked, this,
            [this] { runAndAccept(&ExportDialog::copy); });
    connect(buttons, &QDialogButtonBox::accepted, this,
            [this] { runAndAccept(&ExportDialog::save); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    return buttons;
  }

  ExportContent getContent() const {
    return static_cast<ExportContent>(contentBox_->currentIndex());
  }
  bool isSeriesSelected() const {
    return getContent() == ExportContent::DetailView &&
           session_.scene().view.detail == DetailViewKind::Series;
  }
  ContentDescriptor getDescriptor() const { return describeContent(getContent()); }
  bool isWebPageSelected() const { return getContent() == ExportContent::WebPage; }
  bool showsSteps() const { return isWebPageSelected() || getDescriptor().handout; }
  bool asksQuestions() const {
    return getContent() == ExportContent::Questions || getContent() == ExportContent::Answers;
  }
  bool isWorksheetSelected() const { return asksQuestions() && pageSettings_->buildPage().isPaper; }
  WorksheetPart getWorksheetPart() const {
    return getContent() == ExportContent::Answers ? WorksheetPart::Keys : WorksheetPart::Sheets;
  }
  StepRange getStepRange() const {
    return {static_cast<std::size_t>(firstStepBox_->value()),
            static_cast<std::size_t>(lastStepBox_->value())};
  }

  void applyContent() {
    pageSettings_->setPaperPreferred(asksQuestions());
    outputFile_->suggestFileName(getDescriptor().fileName);
    if (outputFile_->isHtmlSelected() != isWebPageSelected())
      outputFile_->selectFormat(QFileInfo(getDescriptor().fileName).suffix());
    webPageForm_->setVisible(isWebPageSelected());
    rebuildPagesAt(0);
  }

  void startPreparingSteps() {
    const ScopedLocale scope(getDefaultLocaleId()); // of its errors and its callback
    stepWorker_.start([this, document = session_.buildPortableDocument()](
                          const TaskContext& context) -> BackgroundWorker::ResultCallback {
      return [this, steps = prepareSteps(document, AnalysisEffort::Final, context)] {
        preparedSteps_ = steps;
        rebuildPages();
      };
    });
  }

  // Empty while the steps are being analyzed.
  std::vector<Drawing> buildPages() {
    const Scene& scene = session_.scene();
    if (showsSteps() && !preparedSteps_) {
      if (!stepWorker_.isBusy()) startPreparingSteps();
      return {};
    }
    if (isWorksheetSelected()) {
      worksheet_ = worksheetForm_->requestWorksheet(*preparedSteps_, getStepRange(),
                                                    pageSettings_->buildPage());
      return worksheet_ ? worksheet_->getPages(getWorksheetPart()) : std::vector<Drawing>();
    }
    if (const std::optional<HandoutKind> handout = getDescriptor().handout)
      return buildHandoutPages(*preparedSteps_, *handout, getStepRange());
    if (isWebPageSelected()) return buildWebPagePreview(*preparedSteps_, getStepRange());
    const DetailViewDescriptor* detail = findDetailView(scene.view.detail);
    if (getContent() == ExportContent::DetailView && detail != nullptr)
      return {detail->makeDrawing(scene, session_.results())};
    return {makeRooflineDrawing(scene, session_.allResults())};
  }

  void rebuildPages() { rebuildPagesAt(browser_->pageIndex()); }

  void rebuildPagesAt(std::size_t pageIndex) {
    std::vector<Drawing> pages;
    worksheet_.reset();
    pageError_.clear();
    try {
      const ScopedLocale scope(session_.document().locale);
      pages = buildPages();
    } catch (const InputError& inputError) {
      pageError_ = QString::fromStdString(formatDiagnostic(inputError.diagnostic()));
    }
    browser_->setPageSettings(pageSettings_->buildPage());
    browser_->setPages(std::move(pages), pageIndex);
  }

  // Why nothing can be exported now; empty if something can.
  QString describeBlocker() const {
    if (writeProgress_) return translateLabel("export.progress", {{"fraction", *writeProgress_}});
    if (!pageError_.isEmpty()) return pageError_;
    if (isWebPageSelected() && !outputFile_->isHtmlSelected())
      return translateLabel("export.html-only");
    if (isWebPageSelected() && !webPageForm_->describeError().isEmpty())
      return webPageForm_->describeError();
    if (outputFile_->isCsvSelected() && getContent() != ExportContent::Chart &&
        !isSeriesSelected() &&
        (!isWorksheetSelected() || getWorksheetPart() != WorksheetPart::Keys))
      return translateLabel("export.no-csv");
    if (showsSteps()) return browser_->pages().empty() ? translateLabel("export.analyzing") : "";
    return session_.isIdle() ? "" : translateLabel("export.waiting");
  }

  void refreshControls() {
    pageSettings_->setEnabled(!outputFile_->isCsvSelected());
    pageSettings_->setPageSizeVisible(!isWebPageSelected());
    webPageForm_->setEnabled(!writeProgress_);
    for (QSpinBox* box : {firstStepBox_, lastStepBox_}) box->setEnabled(showsSteps());
    const QString path = outputFile_->getOutputPath();
    const bool isSingleFile = isWebPageSelected() || outputFile_->isCsvSelected();
    auto files = listFigureFiles(path.toStdString(), isSingleFile ? 1 : browser_->pages().size());
    const auto keyFiles = worksheet_
                              ? listKeyFiles(*worksheet_, getWorksheetPart(), path.toStdString())
                              : decltype(files)();
    files.insert(files.end(), keyFiles.begin(), keyFiles.end());
    worksheetForm_->setVisible(isWorksheetSelected());
    worksheetForm_->showNotes(keyFiles);
    QStringList existingFiles;
    for (const std::filesystem::path& file : files)
      if (const QFileInfo info(file); info.exists()) existingFiles << info.fileName();
    QString message = describeBlocker();
    saveButton_->setText(
        translateLabel(existingFiles.isEmpty() ? "export.save" : "export.replace"));
    saveButton_->setEnabled(message.isEmpty() && !path.isEmpty());
    copyButton_->setEnabled(message.isEmpty() && !isWebPageSelected());
    if (message.isEmpty() && !existingFiles.isEmpty())
      message =
          translateLabel("export.files-exist", {{"count", existingFiles.size()},
                                                {"first", existingFiles.front().toStdString()},
                                                {"last", existingFiles.back().toStdString()}});
    message_->setText(message);
  }

  void runAndAccept(void (ExportDialog::*action)()) {
    try {
      (this->*action)();
      accept();
    } catch (const CancelledError&) {
      reject();
    } catch (const InputError& inputError) {
      refreshControls();
      message_->setText(QString::fromStdString(formatDiagnostic(inputError.diagnostic())));
    }
  }

  std::string buildCsv() const {
    if (worksheet_) return worksheet_->keyCsv;
    if (isSeriesSelected()) return figure::exportSeriesCsv(session_.scene(), session_.results());
    return figure::exportPlottedCsv(session_.scene(), session_.allResults());
  }

  void copy() {
    if (outputFile_->isCsvSelected())
      QGuiApplication::clipboard()->setText(QString::fromStdString(buildCsv()));
    else
      copyDrawing(browser_->pages().at(browser_->pageIndex()), pageSettings_->buildPage());
    emit session_.noticePosted(translateLabel("export.copied"));
  }

  // Only this thread can paint a chart, so it handles its events between the pages.
  std::vector<std::filesystem::path> writeFiles(const std::filesystem::path& path) {
    if (outputFile_->isCsvSelected() && !worksheet_) {
      writeOutputFile(path, OutputKind::ChartCsv, buildCsv());
      return {path};
    }
    const QScopedValueRollback<std::optional<double>> progressGuard(writeProgress_, 0.0);
    TaskContext context{.stopToken = writeStopSource_.get_token()};
    context.progressCallback = [this](double fraction) {
      writeProgress_ = fraction;
      refreshControls();
      QCoreApplication::processEvents();
    };
    const ExportPage page = pageSettings_->buildPage();
    if (const auto worksheet = worksheet_) // a copy, since an event may replace it
      return writeWorksheet(*worksheet, getWorksheetPart(), path, context);
    if (!isWebPageSelected())
      return writeFigures(path, std::vector(browser_->pages()), page, context);
    writeWebPage(path, session_.buildPortableDocument(),
                 {getStepRange(), webPageForm_->includesAnswers()}, page.style, context);
    return {path};
  }

  void save() {
    const std::filesystem::path path = outputFile_->getOutputPath().toStdString();
    const std::vector<std::filesystem::path> files = writeFiles(path);
    outputFile_->storeDirectory();
    emit session_.noticePosted(translateLabel(
        "export.done", {{"count", files.size()}, {"first", files.front().string()}}));
  }

  Session& session_;
  std::optional<PreparedSteps> preparedSteps_;
  QString pageError_;
  std::optional<double> writeProgress_; // set while pages are being written
  std::stop_source writeStopSource_;
  PageBrowser* browser_ = new PageBrowser;
  QLabel* message_ = makeLabel({}, TextRole::Warning);
  QComboBox* contentBox_ = nullptr;
  QSpinBox* firstStepBox_ = new IntegerSpinBox;
  QSpinBox* lastStepBox_ = new IntegerSpinBox;
  PageSettingsForm* pageSettings_ = nullptr;
  OutputFileField* outputFile_ = nullptr;
  WebPageForm* webPageForm_ = new WebPageForm(session_, this);
  WorksheetForm* worksheetForm_ = new WorksheetForm(session_.document().locale, this);
  std::shared_ptr<const PrintedWorksheet> worksheet_; // set if the browser has its pages
  QPushButton* copyButton_ = nullptr;
  QPushButton* saveButton_ = nullptr;
  BackgroundWorker stepWorker_{BackgroundWorker::Priority::Low};
};

} // namespace

void showExportDialog(Session& session, QWidget* parent, ExportContent content) {
  (new ExportDialog(session, parent, content))->open();
}

} // namespace rafter::ui
