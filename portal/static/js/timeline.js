// Frames to seconds and back. `corners` are the steps, in frames and microseconds, to wherever the rate changes.
export class Timeline {
  constructor([frames, microseconds]) {
    const summed = (steps, unit, sum = 0) => new Float64Array(steps).map((step) => (sum += step) / unit);
    this.frames = summed(frames, 1);
    this.times = summed(microseconds, 1e6);
    [this.lastFrame, this.duration] = [this.frames.at(-1), this.times.at(-1)];
  }

  time(frame) {
    return between(frame, this.frames, this.times);
  }

  /** The frame on screen at this time. */
  frame(time) {
    // The allowance covers the rounding of timestamps in the file and in the browser.
    return Math.floor(between(time + 0.001, this.times, this.frames));
  }
}

function between(value, from, to) {
  let [low, high] = [0, from.length - 1];
  if (value >= from[high]) return to[high];
  if (value < from[low]) return to[low];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (from[middle] <= value) low = middle;
    else high = middle;
  }
  return to[low] + ((value - from[low]) / (from[high] - from[low])) * (to[high] - to[low]);
}

/** 0:07.3, or 1:02:07.3 past the hour. */
export function clock(seconds, decimals = 1) {
  const text = new Date(Math.round(seconds * 10 ** decimals) * 10 ** (3 - decimals)).toISOString();
  const hours = Math.floor((seconds + 0.5 / 10 ** decimals) / 3600);
  const rest = text.slice(14, decimals ? 20 + decimals : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

let wall = null;

/** `start` is the video's first instant, in seconds; without one, times count from the video's start. */
export function setWallClock(start, timeZone) {
  wall = start ? { start: +start, format: new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "medium" }) } : null;
}

/** What the camera's clock said, where that is known. */
export function wallClock(seconds, decimals = 1) {
  if (!wall) return clock(seconds, decimals);
  const tenths = Math.floor((wall.start + seconds) * 10 + 0.01);
  return wall.format.format(tenths * 100) + (decimals ? `.${tenths % 10}` : "");
}

/** Seconds into a step of the camera's clock at which the video starts, so that ticks fall on round times. */
export const wallPhase = (step) => (wall ? wall.start % Math.min(step, 900) : 0);
