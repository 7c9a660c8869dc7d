import { getElement, lesson, setText } from "./dom.js";

/** @import { Figure } from "./page_data.js" */

/** The controls of an animation. They select a frame, and call `onFrame` to show it. */
export class Player {
  frameIndex = 0;

  #onFrame;
  #slider = /** @type {HTMLInputElement} */ (getElement("frame"));
  #speed = /** @type {HTMLSelectElement} */ (getElement("speed"));
  /** @type {Figure["frames"]} */
  #frames = [];
  /** @type {number | undefined} Set while it plays. */
  #animationRequest;

  /** @param {() => void} onFrame */
  constructor(onFrame) {
    this.#onFrame = onFrame;
    /** @param {number} index */
    const pauseAt = (index) => {
      this.pause();
      this.#seek((index + this.#frames.length) % this.#frames.length);
    };
    getElement("play").addEventListener("click", () =>
      this.#animationRequest === undefined ? this.#play() : this.pause(),
    );
    getElement("frame-back").addEventListener("click", () => pauseAt(this.frameIndex - 1));
    getElement("frame-forward").addEventListener("click", () => pauseAt(this.frameIndex + 1));
    this.#slider.addEventListener("input", () => pauseAt(this.#slider.valueAsNumber));
  }

  /**
   * Keeps the position if the number of frames is unchanged, unless `restarts` is true.
   * @param {Figure | undefined} figure
   * @param {boolean} restarts
   */
  setFigure(figure, restarts) {
    const frames = figure?.frames ?? [];
    if (restarts || frames.length !== this.#frames.length) {
      this.pause();
      this.frameIndex = figure?.initialFrame ?? 0;
    }
    this.#frames = frames;
    getElement("player").hidden = frames.length < 2;
    this.#updateSlider();
  }

  pause() {
    if (this.#animationRequest !== undefined) cancelAnimationFrame(this.#animationRequest);
    this.#animationRequest = undefined;
    setText("play", lesson.labels.play);
  }

  #play() {
    if (this.frameIndex === this.#frames.length - 1) this.#seek(0);
    setText("play", lesson.labels.pause);
    let previousTime = performance.now();
    let elapsed = 0; // since the frame began, at normal speed
    /** @param {number} time */
    const advance = (time) => {
      elapsed += Math.max(0, time - previousTime) * Number(this.#speed.value);
      previousTime = time;
      const lastIndex = this.#frames.length - 1;
      let index = this.frameIndex;
      while (index < lastIndex && elapsed >= (this.#frames[index].milliseconds ?? 0))
        elapsed -= this.#frames[index++].milliseconds ?? 0;
      if (index !== this.frameIndex) this.#seek(index);
      if (index === lastIndex) return this.pause();
      this.#animationRequest = requestAnimationFrame(advance);
    };
    this.#animationRequest = requestAnimationFrame(advance);
  }

  /** @param {number} index */
  #seek(index) {
    this.frameIndex = index;
    this.#updateSlider();
    this.#onFrame();
  }

  #updateSlider() {
    this.#slider.max = String(this.#frames.length - 1);
    this.#slider.value = String(this.frameIndex);
    this.#slider.setAttribute("aria-valuetext", this.#frames[this.frameIndex]?.label ?? "");
  }
}
