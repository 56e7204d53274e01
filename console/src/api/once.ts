// A double click, or a second press of Enter, is one action on every screen.

/** Whether the last single click has set something going. */
let acted = false;

export function noteAction(): void {
  acted = true;
}

/** The second click of a pair is dropped wherever it lands, since the first may have put another button under the pointer. */
export function ignoreSecondClicks(): void {
  const click = (event: MouseEvent) => {
    if (event.detail === 1) acted = false;
    if (event.detail < 2 || !acted) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", click, { capture: true });
  addEventListener("submit", noteAction, { capture: true });
}

const running = new Map<string, Promise<unknown>>();

/** Starts an action, or joins the same one if that is still under way. */
export function once<Result>(key: string, start: () => Promise<Result>): Promise<Result> {
  noteAction();
  const action = running.get(key) ?? start().finally(() => running.delete(key));
  running.set(key, action);
  return action as Promise<Result>;
}
