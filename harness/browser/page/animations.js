// The host stops each document's timeline, and every tick moves each animation on by hand.

const shadowRoots = new Set();
const progress = new WeakMap();
const smilElements = ["animate", "animateTransform", "animateMotion", "set"];
const smilTimes = new WeakMap();

function animationsNow() {
  const animations = document.getAnimations();
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.host.isConnected) animations.push(...root.getAnimations());
  }
  return animations.filter((animation) => animation.timeline instanceof DocumentTimeline);
}

/** Changes whenever the animation has an event to send. */
function phaseOf(animation) {
  const timing = animation.effect?.getComputedTiming() ?? {};
  return `${animation.playState} ${timing.localTime >= timing.delay} ${timing.currentIteration}`;
}

function stepAnimation(animation, milliseconds) {
  const last = progress.get(animation) ?? {};
  let time = animation.currentTime;
  if (animation.playState === "running") {
    // The browser rounds what it is given; counting here keeps that from adding up.
    if (Math.abs(time - last.time) < 0.01) time = last.time;
    time += milliseconds * animation.playbackRate;
    const end = animation.effect?.getComputedTiming().endTime ?? 0;
    const left = animation.playbackRate > 0 ? end - time : time;
    if (animation.playbackRate && left < 0.001) animation.finish();
    else animation.currentTime = time;
  }
  const phase = phaseOf(animation);
  progress.set(animation, { time, phase });
  return phase !== last.phase;
}

function stepSmil(milliseconds) {
  const drawings = new Set();
  for (const name of smilElements) {
    for (const element of document.getElementsByTagName(name)) {
      let drawing = element.ownerSVGElement;
      while (drawing?.ownerSVGElement) drawing = drawing.ownerSVGElement;
      if (drawing) drawings.add(drawing);
    }
  }
  for (const drawing of drawings) {
    smilTimes.set(drawing, (smilTimes.get(drawing) ?? 0) + milliseconds);
    drawing.pauseAnimations();
    drawing.setCurrentTime(smilTimes.get(drawing) / 1000);
  }
}

/** Whether the browser now has animation events to send, which it does only in a real frame. */
frame.animate = (milliseconds) => {
  stepSmil(milliseconds);
  return animationsNow()
    .map((animation) => stepAnimation(animation, milliseconds))
    .includes(true);
};

/** Take back whatever real time passed before the timeline was stopped. */
frame.rewind = () => {
  for (const animation of animationsNow()) {
    if (animation.playState === "running" && !animation.pending) animation.currentTime = 0;
  }
};

if (stepped) {
  wrap(Element.prototype, "attachShadow", (original) => {
    const root = original();
    shadowRoots.add(new WeakRef(root));
    return root;
  });
  // A start time is given on the game's clock, but the browser's timeline stands still.
  Object.defineProperty(Animation.prototype, "startTime", {
    get() {
      if (this.playState === "paused" || this.currentTime === null) return null;
      return world.now - this.currentTime / (this.playbackRate || 1);
    },
    set(start) {
      if (start === null) return this.pause();
      if (this.playState !== "running") this.play();
      this.currentTime = (world.now - start) * this.playbackRate;
    },
  });
}

frame.isAnimating = () => animationsNow().some(({ playState }) => playState === "running");
