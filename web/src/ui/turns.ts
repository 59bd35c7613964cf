/**
 * Spreads drawing over frames, so that no task blocks the page. React's own deferring starts over at each event from
 * a busy agent, and knows nothing of the time that layout takes.
 */
import { flushSync } from "react-dom";

/** How long new parts are drawn for, between two frames. */
const BUDGET_MS = 14;

interface Turn {
  draw: () => void;
  /** Those with a lower place come first. */
  place: number;
  /** Laying it out takes much longer than drawing it, and so must count towards the budget. */
  isText?: boolean;
}

/** When the first part since the last frame was drawn. */
let began: number | undefined;
/** How long the last frame took. At first the device is taken to be slow. */
let frameMs = BUDGET_MS;
const waiting = new Set<Turn>();
const nextTask = new MessageChannel(); // a timer could come much later than the frame
nextTask.port1.onmessage = ({ data }) => afterFrame(data);

/** Whether any of this frame's time for drawing is left. */
export const hasTime = () => spent() < BUDGET_MS;

/** The same, less what a frame itself takes. A slow device never has any. */
export const hasSpareTime = () => spent() + frameMs < BUDGET_MS;

/** Draws a part after a coming frame. Gives the way to call it off. */
export function awaitTurn(turn: Turn): () => void {
  waiting.add(turn);
  beginFrame();
  return () => void waiting.delete(turn);
}

function beginFrame(): number {
  if (began === undefined) requestAnimationFrame(() => nextTask.port2.postMessage(performance.now()));
  began ??= performance.now();
  return began;
}

const spent = () => performance.now() - beginFrame();

function afterFrame(frameBegan: number): void {
  frameMs = performance.now() - frameBegan;
  began = undefined;
  if (!waiting.size) return;
  beginFrame();
  do {
    const turn = [...waiting].reduce((first, other) => (other.place < first.place ? other : first));
    waiting.delete(turn);
    flushSync(turn.draw);
    if (turn.isText) layOut();
  } while (waiting.size && hasTime());
  layOut(); // or it would add to the frame's task
}

const layOut = () => document.body.getBoundingClientRect();
