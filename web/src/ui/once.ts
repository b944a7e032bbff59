// By the second click of a double one, another button may be under the pointer: Send has become Interrupt,
// or the next task has moved up. So that click does nothing, anywhere.

const ACTS = "button, a, [role^=menuitem]";
/** What is harmless to press in quick succession: folds, toggles, and whatever says so. */
const REPEATS = "[data-repeats], [aria-expanded], [aria-pressed]";

/** Not every browser counts taps, so two that are this close in time and place are a double one. */
const TAP_MS = 400;
const TAP_PIXELS = 12;
const touch = matchMedia("(pointer: coarse)");

export function ignoreRepeats(): () => void {
  let last: MouseEvent | undefined;
  const isSecond = (click: MouseEvent) => {
    const before = last;
    last = click;
    if (click.detail !== 1 || !touch.matches || !before) return click.detail > 1;
    const apart = Math.hypot(click.clientX - before.clientX, click.clientY - before.clientY);
    return click.timeStamp - before.timeStamp < TAP_MS && apart < TAP_PIXELS;
  };
  const drop = (event: Event) => {
    const control = event.target instanceof Element && event.target.closest(ACTS);
    if (!control || control.matches(REPEATS)) return;
    event.preventDefault();
    event.stopPropagation();
  };

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  window.addEventListener("click", (event) => isSecond(event) && drop(event), options);
  window.addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && drop(event),
    options,
  );
  return () => listening.abort();
}
