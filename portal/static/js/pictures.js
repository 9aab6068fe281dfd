// Takes pictures from a video element, each with the time of the very frame that it shows.
//
// Browsers tell that time in two ways: a stamp on the picture, and an announcement of each new frame. They differ:
// - Chromium's stamps are right, and its announcements can be a frame old.
// - WebKitGTK's are both late by a constant, the delay of the file's B-frames. Without a GPU it may announce nothing.
// - Firefox's stamps are in whole seconds, and it announces a frame before its pixels can be had.
// So times count from the first frame's stamp, and stamps are believed only once they prove to be in microseconds.
// Without stamps, a picture is taken only when its frame is known: after a seek, or at the announced moment.

const INSIDE_SECONDS = 0.004; // how far into a frame a seek aims, since at its edge rounding could show the one before
const MARGIN_SECONDS = 0.0005; // more than any rounding, and less than any frame
const ON_TIME_MS = 6; // an announcement holds for one refresh of the screen, which at 144 Hz is 7 ms
const SETTLING = ["seeked", "loadeddata", "canplay"]; // a seek can end before its frame has been loaded

export class Pictures {
  #video;
  #show;
  #copy = new OffscreenCanvas(1, 1);
  #deferred = []; // what has been asked for during calibration; null after it
  #firstStamp = 0; // in seconds, like all stamps here
  #roundsUp = false; // whether a seek into a frame shows the next one, as WebKitGTK does with some files
  #hasStamps = null; // until it is known
  #announced = null; // the stamp of the frame that was announced last
  #copied = null; // the stamp of the frame that was copied last

  /** `show(picture, seconds)` is given each picture to draw, and must close it. */
  constructor(video, show) {
    this.#video = video;
    this.#show = show;
    const follow = (_, announcement) => {
      video.requestVideoFrameCallback(follow);
      this.#onAnnouncement(announcement);
    };
    video.requestVideoFrameCallback(follow);
    video.addEventListener("play", () => this.#poll());
    // Nothing is announced after a seek within the frame that is already on screen.
    for (const type of SETTLING) video.addEventListener(type, () => this.#takeStill());
    video.addEventListener("ended", () => this.#take(this.#announced));
    this.#calibrate();
  }

  play() {
    this.#afterCalibration(() => this.#video.play().catch(() => {})); // a browser may want a click first
  }

  pause() {
    this.#afterCalibration(() => this.#video.pause());
  }

  /** Goes to the frame that begins at `start` and lasts for `duration`, in seconds. */
  seek(start, duration) {
    const inside = Math.min(INSIDE_SECONDS, duration / 2 || INSIDE_SECONDS);
    this.#afterCalibration(() => (this.#video.currentTime = start + (this.#roundsUp ? -MARGIN_SECONDS : inside)));
  }

  #afterCalibration(action) {
    if (this.#deferred) this.#deferred.push(action);
    else action();
  }

  /** Seeks twice within the first frame, to learn how this browser treats this file. */
  async #calibrate() {
    this.#firstStamp = await this.#stampAt(0.000001); // asking for 0 need not cause a seek
    const moved = (await this.#stampAt(INSIDE_SECONDS)) - this.#firstStamp;
    if (moved > MARGIN_SECONDS) this.#hasStamps = true;
    this.#roundsUp = moved > INSIDE_SECONDS + MARGIN_SECONDS;
    const deferred = this.#deferred;
    this.#deferred = null;
    this.seek(0, 0);
    for (const action of deferred) action();
  }

  async #stampAt(seconds) {
    const video = this.#video;
    video.currentTime = seconds;
    do {
      await new Promise((resolve) => SETTLING.forEach((type) => video.addEventListener(type, resolve, { once: true })));
    } while (!isSettled(video));
    return stampOf(video);
  }

  #onAnnouncement({ mediaTime, expectedDisplayTime }) {
    const video = this.#video;
    this.#announced = mediaTime;
    // Past the first frame, a stamp in seconds is a millionth of what it should be.
    if (mediaTime > 2 * INSIDE_SECONDS && isSettled(video)) this.#hasStamps ??= stampOf(video) > mediaTime / 1000;
    if (this.#hasStamps || video.paused) this.#take(mediaTime);
    else this.#takeAt(expectedDisplayTime, mediaTime);
  }

  /** Looks for a new frame at each refresh of the screen, for as long as none has been announced. */
  #poll() {
    if (this.#video.paused || this.#announced !== null) return;
    if (this.#hasStamps) this.#take();
    requestAnimationFrame(() => this.#poll());
  }

  #takeStill() {
    if (this.#video.paused) this.#take(this.#video.currentTime + this.#firstStamp);
  }

  /** A frame whose moment has been missed is left out, as the next one may have replaced it. */
  #takeAt(moment, stamp) {
    const late = performance.now() - moment;
    if (late < 0) setTimeout(() => this.#video.paused || this.#takeAt(moment, stamp), Math.ceil(-late));
    else if (late < ON_TIME_MS) this.#take(stamp);
  }

  /** `expected` is the picture's stamp, should the browser give none that can be believed. */
  #take(expected) {
    const video = this.#video;
    if (this.#deferred || video.readyState < video.HAVE_CURRENT_DATA) return;
    if (this.#hasStamps) this.#takeStamped();
    else if (!video.seeking) this.#show(this.#copyPicture(), expected - this.#firstStamp);
  }

  #takeStamped() {
    const frame = new VideoFrame(this.#video);
    const stamp = frame.timestamp / 1e6;
    if ("rotation" in frame) return this.#show(frame, stamp - this.#firstStamp);
    // This browser's VideoFrame would show a phone's footage on its side. A copy will do, if it is of the same frame.
    frame.close();
    if (stamp === this.#copied && !this.#video.paused) return;
    const picture = this.#copyPicture();
    if (stampOf(this.#video) !== stamp) return picture.close();
    this.#copied = stamp;
    this.#show(picture, stamp - this.#firstStamp);
  }

  #copyPicture() {
    const { videoWidth: width, videoHeight: height } = this.#video;
    if (this.#copy.width !== width || this.#copy.height !== height) Object.assign(this.#copy, { width, height });
    this.#copy.getContext("2d").drawImage(this.#video, 0, 0, width, height);
    return this.#copy.transferToImageBitmap();
  }
}

function isSettled(video) {
  return !video.seeking && video.readyState >= video.HAVE_CURRENT_DATA;
}

function stampOf(video) {
  const frame = new VideoFrame(video);
  const seconds = frame.timestamp / 1e6;
  frame.close();
  return seconds;
}
