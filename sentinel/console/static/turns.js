// Keys come faster than answers, and each must act on what the one before it has left.
import { report } from "./page.js";

let waiting = [];
let isRunning = false;

export const isBusy = () => isRunning;

export const dropWaiting = () => (waiting = []);

// When a step fails, those behind it are dropped: they were meant for a state that never came.
export async function inTurn(step) {
  waiting.push(step);
  if (isRunning) return;
  isRunning = true;
  try {
    while (waiting.length) await waiting.shift()();
  } catch (error) {
    dropWaiting();
    report(error);
  }
  isRunning = false;
}
