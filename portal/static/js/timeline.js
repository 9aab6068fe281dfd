// Frames to seconds and back. `corners` are [frame, time] wherever the rate changes.
export class Timeline {
  constructor(corners) {
    this.corners = corners;
    [this.lastFrame, this.duration] = corners.at(-1);
  }

  time(frame) {
    return this.#between(frame, 0, 1);
  }

  /** The frame on screen at this time. */
  frame(time) {
    // The allowance covers the rounding of timestamps in the file and in the browser.
    return Math.floor(this.#between(time + 0.001, 1, 0));
  }

  #between(value, from, to) {
    let [low, high] = [0, this.corners.length - 1];
    if (value >= this.corners[high][from]) return this.corners[high][to];
    if (value < this.corners[low][from]) return this.corners[low][to];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.corners[middle][from] <= value) low = middle;
      else high = middle;
    }
    const [a, b] = [this.corners[low], this.corners[high]];
    return a[to] + ((value - a[from]) / (b[from] - a[from])) * (b[to] - a[to]);
  }
}

/** 0:07.3, or 1:02:07.3 past the hour. */
export function clock(seconds, decimals = 1) {
  const text = new Date(Math.round(seconds * 10 ** decimals) * 10 ** (3 - decimals)).toISOString();
  const hours = Math.floor((seconds + 0.5 / 10 ** decimals) / 3600);
  const rest = text.slice(14, decimals ? 20 + decimals : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}
