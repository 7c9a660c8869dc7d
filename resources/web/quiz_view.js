import { createElement, getElement, lesson, setText } from "./dom.js";
import { parseQuantity } from "./numbers.js";

/** @import { Field, Grade, Quiz } from "./page_data.js" */

/**
 * What a student has entered in one step.
 * @typedef {object} Attempt
 * @property {{ text: string, isClicked: boolean }[]} entries by field
 * @property {boolean} isRevealed
 * @property {number} [choiceIndex]
 * @property {Quiz} [gradedQuiz] the grades apply only at the slider values that were answered
 */

/** @returns {Attempt} */
export function createAttempt() {
  return { entries: [], isRevealed: false };
}

/**
 * Returns the typed value of each field, or NaN.
 * @param {Quiz} quiz
 * @param {Attempt} attempt
 */
export function parseEntries(quiz, attempt) {
  return quiz.fields.map(({ solution }, index) =>
    parseQuantity(attempt.entries[index]?.text ?? "", lesson.decimalSeparator, solution?.unitSizes),
  );
}

/**
 * @param {Quiz} quiz
 * @param {Attempt} attempt
 * @returns {(Grade | undefined)[]}
 */
function selectGrades(quiz, attempt) {
  const values = parseEntries(quiz, attempt);
  return quiz.fields.map(({ solution }, index) => {
    if (attempt.gradedQuiz !== quiz || !solution) return undefined;
    if (solution.choiceGrades) return solution.choiceGrades[attempt.choiceIndex ?? -1];
    const { intervals, clickIntervals } = solution;
    const applicable = attempt.entries[index]?.isClicked ? clickIntervals : intervals;
    return applicable?.filter(([minValue]) => minValue <= values[index]).pop()?.[1];
  });
}

/** The answer fields of a question, and then their grades. */
export class QuizView {
  #onChange;
  /** @type {Quiz | undefined} */
  #quiz;
  #attempt = createAttempt();

  /** @param {() => void} onChange called after the attempt has changed */
  constructor(onChange) {
    this.#onChange = onChange;
    getElement("check").addEventListener("click", () => this.#checkEntries());
    getElement("reveal").addEventListener("click", () => this.#revealAnswer(false));
    getElement("retry").addEventListener("click", () => {
      Object.assign(this.#attempt, createAttempt(), { choiceIndex: undefined });
      onChange();
      /** @type {HTMLElement} */ (getElement("fields").querySelector("input, button")).focus();
    });
  }

  /**
   * @param {Quiz | undefined} quiz
   * @param {Attempt} attempt
   * @param {boolean} acceptsClick
   */
  showQuiz(quiz, attempt, acceptsClick) {
    [this.#quiz, this.#attempt] = [quiz, attempt];
    const { isRevealed } = attempt;
    getElement("quiz").hidden = !quiz;
    getElement("retry").hidden = !isRevealed;
    setText("prompt", quiz?.prompt);
    if (!quiz) return;
    const [{ solution, choices }] = quiz.fields;
    const isGradable = Boolean(solution) && !isRevealed;
    getElement("check").hidden = !isGradable || choices.length > 0;
    getElement("reveal").hidden = !isGradable;
    /** @type {HTMLElement} */ (getElement("reveal").parentElement).hidden = !isGradable;
    const clickHint = acceptsClick ? lesson.labels.clickHint : "";
    setText("hint", solution ? clickHint : lesson.labels.noAnswers);
    const controls = quiz.fields.flatMap((field, index) => this.#createControls(field, index));
    getElement("fields").replaceChildren(...controls);
    getElement("grades").hidden = !isRevealed;
    getElement("grades").replaceChildren(...(isRevealed ? this.#createGrades(quiz) : []));
  }

  /** @param {string[]} values */
  fillFromClick(values) {
    this.#attempt.entries = values.map((text) => ({ text, isClicked: true }));
    this.#onChange();
  }

  /**
   * @param {Field} field
   * @param {number} fieldIndex
   * @returns {HTMLElement[]}
   */
  #createControls(field, fieldIndex) {
    const attempt = this.#attempt;
    if (field.choices.length > 0)
      return field.choices.map((choice, index) => {
        const button = createElement("button", { disabled: attempt.isRevealed }, choice);
        button.setAttribute("aria-pressed", String(attempt.choiceIndex === index));
        button.addEventListener("click", () => {
          attempt.choiceIndex = index;
          if (field.solution) return this.#revealAnswer(true);
          this.#onChange();
          /** @type {HTMLElement} */ (getElement("fields").children[index]).focus();
        });
        return button;
      });
    const input = createElement("input", {
      type: "text",
      maxLength: 40,
      autocomplete: "off",
      spellcheck: false,
      readOnly: attempt.isRevealed,
      value: attempt.entries[fieldIndex]?.text ?? "",
    });
    input.addEventListener("input", () => {
      attempt.entries[fieldIndex] = { text: input.value, isClicked: false };
    });
    // A sandboxed frame may not submit a form, so this is not one.
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.#checkEntries();
    });
    return [createElement("label", {}, field.label, input, field.unit)];
  }

  /** @param {Quiz} quiz */
  #createGrades(quiz) {
    return selectGrades(quiz, this.#attempt).map((grade, index) => {
      const { label, solution } = quiz.fields[index];
      const answer = createElement("strong", {}, solution?.answer ?? "");
      const line = createElement("p", {}, `${label}: `, answer);
      if (grade) {
        const [className, mark] = grade.isCorrect ? ["correct", "✓"] : ["incorrect", "✗"];
        line.append(createElement("span", { className }, `${mark} ${grade.text}`));
      }
      return line;
    });
  }

  #checkEntries() {
    const [quiz, attempt] = [this.#quiz, this.#attempt];
    if (!quiz?.fields[0].solution || attempt.isRevealed) return;
    const values = parseEntries(quiz, attempt);
    const invalidField = quiz.fields.find(
      (_, index) => attempt.entries[index]?.text.trim() && Number.isNaN(values[index]),
    );
    if (invalidField) setText("hint", `${invalidField.label}: ${lesson.labels.unparsable}`);
    else if (values.every(Number.isNaN)) setText("hint", lesson.labels.emptyAnswer);
    else this.#revealAnswer(true);
  }

  /** @param {boolean} isGraded */
  #revealAnswer(isGraded) {
    this.#attempt.isRevealed = true;
    this.#attempt.gradedQuiz = isGraded ? this.#quiz : undefined;
    this.#onChange();
    getElement("grades").focus();
  }
}
