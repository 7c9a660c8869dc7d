import { createElement, getElement, lesson, setParagraphs, setText, tables } from "./dom.js";
import { FigureView } from "./figure_view.js";
import { Player } from "./player.js";
import { createAttempt, parseEntries, QuizView } from "./quiz_view.js";

/** @import { View } from "./page_data.js" */

// What the student has done in each step.
const stepProgress = lesson.steps.map((step) => ({
  sliderIndices: step.sliders.map((slider) => slider.initialIndex),
  attempt: createAttempt(),
}));
let currentStepIndex = 0;
let figureWidth = getElement("figures").clientWidth;

const stepSelect = /** @type {HTMLSelectElement} */ (getElement("steps"));
const chartView = new FigureView("chart");
const detailView = new FigureView("detail");
const player = new Player(showFigures);
const quizView = new QuizView(() => showState(false));

function getState(stepIndex = currentStepIndex) {
  const { sliders, states } = lesson.steps[stepIndex];
  const { sliderIndices, attempt } = stepProgress[stepIndex];
  let stateIndex = 0;
  sliders.forEach((slider, index) => {
    stateIndex = stateIndex * slider.values.length + sliderIndices[index];
  });
  const state = states[stateIndex];
  const view = attempt.isRevealed ? state.mainView : (state.questionView ?? state.mainView);
  return { ...state, attempt, view: /** @type {View} */ (view) };
}

/** @param {number | undefined} index */
function getFigure(index) {
  return index === undefined ? undefined : tables.figures[index];
}

function showFigures() {
  const { view, quiz, attempt } = getState();
  chartView.showFrame(getFigure(view.chart), figureWidth);
  getElement("guess-legend").hidden = !chartView.markGuess(quiz ? parseEntries(quiz, attempt) : []);
  detailView.showFrame(getFigure(view.detail), figureWidth, player.frameIndex);
}

/** @param {number} stepIndex */
function formatStepOption(stepIndex) {
  return `${lesson.steps[stepIndex].number}. ${getState(stepIndex).view.title}`;
}

/** @param {boolean} isNewStep */
function showState(isNewStep) {
  const { view, quiz, attempt, sizes } = getState();
  setText("title", view.title);
  const [option, optionText] = [stepSelect.options[currentStepIndex], formatStepOption(currentStepIndex)];
  if (option.textContent !== optionText) option.textContent = optionText;
  setText("caption", quiz ? "" : view.caption);
  setText("explanation", quiz ? view.caption : "");
  setText("notice", view.notice);
  setText("sizes", lesson.steps[currentStepIndex].code ? sizes : "");
  const givens = /** @type {HTMLDetailsElement} */ (getElement("givens"));
  givens.hidden = !quiz?.givens.length;
  // Without code or solutions, the facts are all that a student has.
  if (isNewStep) givens.open = !lesson.steps[currentStepIndex].code || !quiz?.fields[0].solution;
  setParagraphs(getElement("facts"), quiz?.givens ?? []);
  setParagraphs(getElement("verdict"), view.verdict ?? []);
  const rows = (view.derivation ?? []).map(([text, value]) => {
    const row = createElement("tr", {}, createElement("td", { colSpan: value ? 1 : 2 }, text));
    if (value) row.append(createElement("td", {}, value));
    return row;
  });
  getElement("derivation").replaceChildren(...rows);
  const chartLayout = getFigure(view.chart)?.frames[0].layouts[0];
  const acceptsClick =
    !attempt.isRevealed && chartLayout !== undefined && "scales" in tables.drawings[chartLayout];
  chartView.onGuess = acceptsClick ? (values) => quizView.fillFromClick(values) : undefined;
  quizView.showQuiz(quiz, attempt, acceptsClick);
  player.setFigure(getFigure(view.detail), isNewStep);
  showFigures();
}

function showSliders() {
  const { sliderIndices } = stepProgress[currentStepIndex];
  const controls = lesson.steps[currentStepIndex].sliders.flatMap(({ label, values }, index) => {
    const id = `slider-${index}`;
    const input = createElement("input", { id, type: "range", max: String(values.length - 1) });
    input.valueAsNumber = sliderIndices[index];
    const valueLabel = createElement("span");
    const showValue = () => {
      valueLabel.textContent = values[sliderIndices[index]];
      input.setAttribute("aria-valuetext", values[sliderIndices[index]]);
    };
    input.addEventListener("input", () => {
      sliderIndices[index] = input.valueAsNumber;
      showValue();
      showState(false);
    });
    showValue();
    return [createElement("label", { htmlFor: id }, label), input, valueLabel];
  });
  getElement("sliders").replaceChildren(...controls);
}

function showCode() {
  const { code } = lesson.steps[currentStepIndex];
  const listing = getElement("code");
  listing.hidden = !code;
  listing.replaceChildren();
  if (!code) return;
  for (const line of code.text.split("\n")) listing.append(createElement("span", {}, `${line}\n`));
  const keyLine = /** @type {HTMLElement | undefined} */ (listing.children[code.keyLine - 1]);
  listing.scrollTop = (keyLine?.offsetTop ?? 0) - listing.clientHeight / 2;
}

/** @param {number} stepIndex */
function showStep(stepIndex) {
  if (stepIndex < 0 || stepIndex >= lesson.steps.length) return;
  currentStepIndex = stepSelect.selectedIndex = stepIndex;
  // A disabled button would lose the focus.
  getElement("previous").setAttribute("aria-disabled", String(stepIndex === 0));
  getElement("next").setAttribute("aria-disabled", String(stepIndex === lesson.steps.length - 1));
  showSliders();
  showState(true);
  showCode();
}

/** @param {number} stepIndex */
function navigateToStep(stepIndex) {
  if (stepIndex === currentStepIndex) return;
  showStep(stepIndex);
  if (window.parent !== window) return; // an inline frame may not change its address
  history.replaceState(null, "", `#${lesson.steps[currentStepIndex].number}`);
}

function findLinkedStep() {
  return Math.max(0, lesson.steps.findIndex((step) => location.hash === `#${step.number}`));
}

/** @param {KeyboardEvent} event */
function handleNavigationKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target.matches("input, select, pre")) return;
  /** @type {Record<string, number | undefined>} */
  const stepIndices = {
    ArrowLeft: currentStepIndex - 1,
    ArrowRight: currentStepIndex + 1,
    Home: 0,
    End: lesson.steps.length - 1,
  };
  const stepIndex = stepIndices[event.key];
  if (stepIndex === undefined || lesson.steps.length === 1) return;
  event.preventDefault();
  navigateToStep(stepIndex);
}

function initializePage() {
  for (const element of document.querySelectorAll("[data-text]"))
    element.textContent = lesson.labels[element.getAttribute("data-text") ?? ""];
  for (const element of document.querySelectorAll("[data-name]"))
    element.setAttribute("aria-label", lesson.labels[element.getAttribute("data-name") ?? ""]);
  stepSelect.append(...lesson.steps.map((_, index) => new Option(formatStepOption(index))));
  getElement("navigation").hidden = lesson.steps.length === 1;
  stepSelect.addEventListener("change", () => navigateToStep(stepSelect.selectedIndex));
  getElement("previous").addEventListener("click", () => navigateToStep(currentStepIndex - 1));
  getElement("next").addEventListener("click", () => navigateToStep(currentStepIndex + 1));
  document.addEventListener("keydown", handleNavigationKey);
  window.addEventListener("hashchange", () => showStep(findLinkedStep()));
  window.addEventListener("resize", () => {
    figureWidth = getElement("figures").clientWidth;
    showFigures();
  });
  showStep(findLinkedStep());
}

initializePage();
