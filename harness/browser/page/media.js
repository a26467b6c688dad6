// <audio> and <video> on the game's clock. The browser's element stays paused, and its *playback*
// says where it would be. A video is moved to that place before it is drawn.

const TIMEUPDATE_EVERY = 250;
const PLAYBACK_EVENTS = "play playing pause timeupdate seeking seeked ended waiting ratechange";
const playbacks = new WeakMap();

const mediaPrototype = HTMLMediaElement.prototype;
const { pause: pauseMedia } = mediaPrototype;
const [nativeTime, nativeSeeking] = ["currentTime", "seeking"].map((name) =>
  Object.getOwnPropertyDescriptor(mediaPrototype, name),
);

const announce = (media, types) => {
  for (const type of types.split(" ")) schedule(() => media.dispatchEvent(new Event(type)), 0);
};

function positionOf({ media, position, since, rate }) {
  const played = since === null ? 0 : ((world.now - since) / 1000) * rate;
  return Math.min(position + played, media.duration || Infinity);
}

/** Put a playback at `position`, and plan its next event. */
function cue(playback, position, isRunning = playback.since !== null) {
  const { media } = playback;
  world.timers.delete(playback.timer);
  Object.assign(playback, { position, since: isRunning ? world.now : null, rate: media.playbackRate });
  if (media.localName === "video") world.videos.add(playback);
  if (!isRunning || !playback.rate) return;
  const left = ((media.duration - position) / playback.rate) * 1000;
  const next = () => {
    if (left <= TIMEUPDATE_EVERY) return reachEnd(playback);
    cue(playback, positionOf(playback));
    media.dispatchEvent(new Event("timeupdate"));
  };
  // A sound of no length that loops must not stop time.
  playback.timer = scheduleAt(next, world.now + Math.max(1, Math.min(left, TIMEUPDATE_EVERY)));
}

function reachEnd(playback) {
  const { media } = playback;
  cue(playback, media.loop ? 0 : media.duration, media.loop);
  playback.isPaused = !media.loop;
  announce(media, media.loop ? "seeking timeupdate seeked" : "timeupdate pause ended");
}

/** The element's playback. A stream has none, and plays in real time. */
function playbackOf(media) {
  if (media.srcObject || world.blobs.get(media.src) instanceof MediaSource) return null;
  if (playbacks.has(media)) return playbacks.get(media);
  const playback = { media, position: 0, since: null, rate: 1, isPaused: true, attempt: 0 };
  playbacks.set(media, playback);
  for (const type of PLAYBACK_EVENTS.split(" ")) media.addEventListener(type, takeOver, true);
  // Each seek that is made for drawing would have the browser say again that it can play.
  const mute = (event) => event.isTrusted && playback.hasSought && event.stopImmediatePropagation();
  for (const type of ["canplay", "canplaythrough"]) media.addEventListener(type, mute, true);
  return playback;
}

/** The browser starts an element itself for `autoplay`, or for its own controls. */
function takeOver(event) {
  const media = event.target;
  if (!(event.isTrusted && media instanceof HTMLMediaElement)) return;
  const playback = playbackOf(media);
  if (!playback) return void unstepped(media.localName);
  event.stopImmediatePropagation();
  if (event.type !== "play") return;
  pauseMedia.call(media);
  if (!media.controls) return;
  if (playback.isPaused) media.play().catch(() => {});
  else media.pause();
}

/** Wait until the element has its first frame, or never will. */
function loaded(media) {
  if (media.preload === "none") media.preload = "auto";
  const began = native.now();
  const hasNothing = () => [media.NETWORK_EMPTY, media.NETWORK_NO_SOURCE].includes(media.networkState);
  // The browser looks for a source only after the script that named it.
  const isOver = () => media.readyState > 0 || media.error || (hasNothing() && native.now() - began > 20);
  const poll = (resolve) => (isOver() ? resolve() : native.setTimeout(poll, 2, resolve));
  return hold(new native.Promise(poll));
}

async function play(playback) {
  const { media, attempt } = playback;
  playback.hasAutoplayed = true;
  if (playback.isPaused) announce(media, "play");
  playback.isPaused = false;
  if (playback.since !== null) return;
  // Whether it has loaded yet is up to the machine, so it always takes its place in the queue.
  await loaded(media);
  if (attempt !== playback.attempt) throw new DOMException("play() was interrupted.", "AbortError");
  if (!media.readyState) {
    playback.isPaused = true;
    throw new DOMException("The element has no supported sources.", "NotSupportedError");
  }
  if (playback.since !== null) return;
  cue(playback, playback.position < media.duration ? playback.position : 0, true);
  if (media.localName === "video") followDrawing();
  announce(media, "playing");
}

function rewind(media) {
  const playback = playbacks.get(media) ?? (media.autoplay && playbackOf(media));
  if (!playback) return;
  playback.attempt++;
  Object.assign(playback, { isPaused: true, hasAutoplayed: false, hasSought: false });
  cue(playback, 0, false);
  schedule(() => autoplay(media), 0);
}

function autoplay(media) {
  const playback = media.autoplay && playbackOf(media);
  if (!playback || playback.hasAutoplayed || !(media.src || media.querySelector("source"))) return;
  pauseMedia.call(media);
  play(playback).catch(() => {});
}

async function seek(media, time, breathe) {
  playbacks.get(media).hasSought = true;
  nativeTime.set.call(media, time);
  const deadline = native.now() + config.patience;
  while (nativeSeeking.get.call(media) && !media.error && native.now() < deadline) {
    await new native.Promise((wake) => native.setTimeout(wake, 1));
    await breathe();
  }
}

/** Move the videos that the game copies to their places. Seeking is slow, so the rest wait. */
async function moveCopiedVideos(breathe) {
  for (const playback of world.videos) {
    if (!playback.isCopied || !playback.media.readyState) continue;
    await seek(playback.media, positionOf(playback), breathe);
  }
}

/** Move every video to its place for a screenshot. */
async function showVideos(breathe, drawFrame) {
  // A video hands in a new picture only once its last one has been drawn.
  await drawFrame();
  for (const playback of world.videos) {
    if (playback.since === null) world.videos.delete(playback);
    // The browser would skip a seek to where the video is already.
    if (playback.media.readyState) await seek(playback.media, positionOf(playback) + 1e-4, breathe);
  }
  await drawFrame();
}

let isFollowingDrawing = false;

/** A video that the game copies to a canvas has to be in its place on every tick. */
function followDrawing() {
  if (isFollowingDrawing) return;
  isFollowingDrawing = true;
  const note = (original, _, args) => {
    const playback = playbacks.get(args[0]) ?? playbacks.get(args.at(-1));
    if (playback) playback.isCopied = true;
    return original();
  };
  wrap(CanvasRenderingContext2D.prototype, "drawImage", note);
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of ["texImage2D", "texSubImage2D"]) wrap(prototype, name, note);
  }
}

function stepMedia() {
  intercept(PLAYBACK_EVENTS, takeOver);
  wrap(mediaPrototype, "play", (original, media) => {
    const playback = playbackOf(media);
    return playback ? play(playback) : (unstepped(media.localName), original());
  });
  wrap(mediaPrototype, "pause", (original, media) => {
    const playback = playbackOf(media);
    original();
    if (playback) playback.hasAutoplayed = true;
    if (!playback || playback.isPaused) return;
    playback.attempt++;
    playback.isPaused = true;
    cue(playback, positionOf(playback), false);
    announce(media, "timeupdate pause");
  });
  const readings = {
    currentTime: positionOf,
    paused: ({ isPaused }) => isPaused,
    seeking: () => false,
    ended: (playback) => !playback.media.loop && positionOf(playback) >= playback.media.duration,
  };
  for (const [name, read] of Object.entries(readings)) {
    wrapGetter(mediaPrototype, name, (original, media) => {
      const playback = playbackOf(media);
      return playback ? read(playback) : original();
    });
  }
  wrapSetter(mediaPrototype, "currentTime", (set, media, time) => {
    const playback = playbackOf(media);
    if (!playback || !Number.isFinite(+time)) return set();
    cue(playback, Math.max(0, Math.min(time, media.duration || Infinity)));
    announce(media, "seeking timeupdate seeked");
  });
  wrapSetter(mediaPrototype, "playbackRate", (set, media) => {
    const playback = playbackOf(media);
    set();
    if (!playback || playback.rate === media.playbackRate) return;
    cue(playback, positionOf(playback));
    announce(media, "ratechange");
  });
  wrapSetter(mediaPrototype, "src", (set, media) => (set(), rewind(media)));
  wrapSetter(mediaPrototype, "autoplay", (set, media) => (set(), schedule(() => autoplay(media), 0)));
  wrap(mediaPrototype, "load", (original, media) => (original(), rewind(media)));

  const videoPrototype = HTMLVideoElement.prototype;
  videoPrototype.requestVideoFrameCallback = function (callback) {
    const [playback, id] = [playbackOf(this), ++world.lastId];
    const look = () => {
      if (playback?.since === null) return void frame.callbacks.set(id, look);
      const [now, width, height] = [world.now, this.videoWidth, this.videoHeight];
      const times = { presentationTime: now, expectedDisplayTime: now, mediaTime: this.currentTime };
      callback(now, { ...times, width, height, presentedFrames: world.tick });
    };
    frame.callbacks.set(id, look);
    return id;
  };
  videoPrototype.cancelVideoFrameCallback = (id) => void frame.callbacks.delete(id);

  frame.startMedia = () => {
    for (const name of ["audio", "video"]) {
      for (const media of document.getElementsByTagName(name)) autoplay(media);
    }
  };
}

if (stepped && !hasReleasedRules) stepMedia();
