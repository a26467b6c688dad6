// Web Audio on the game's clock. Nobody listens, so the browser's own context stays suspended,
// and what a game can tell from one (its clock, its state, a sound's end) is worked out here.

const audioClocks = new WeakMap();
const sounds = new WeakMap();

const audioTime = ({ spent, since }) => spent + (since === null ? 0 : (world.now - since) / 1000);

/** Have `callback` called when the context's clock reads `time`. The clock may stop meanwhile. */
function setAlarm(clock, alarm, time, callback) {
  clearAlarm(clock, alarm);
  if (time === Infinity) return;
  clock.alarms.add(Object.assign(alarm, { time, callback }));
  if (clock.since === null) return;
  const ring = () => (clock.alarms.delete(alarm), callback());
  alarm.timer = scheduleAt(ring, world.now + (time - audioTime(clock)) * 1000);
}

function clearAlarm(clock, alarm) {
  world.timers.delete(alarm.timer);
  clock.alarms.delete(alarm);
}

function stepAudioContexts() {
  const { resume, suspend } = AudioContext.prototype;
  let hasSounds = false;
  wrapClass("AudioContext", (construct, [options]) => {
    // Left until now, as touching the browser's classes would slow every page's start.
    if (!hasSounds) stepSounds();
    hasSounds = true;
    // The default rate is that of the machine's sound card.
    const context = construct([{ ...options, sampleRate: options?.sampleRate ?? 44_100 }]);
    const clock = { state: "running", spent: 0, since: world.now, alarms: new Set() };
    audioClocks.set(context, clock);
    context.addEventListener("statechange", (event) => {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      if (!clock.isHeard) suspend.call(context).catch(() => {});
    });
    suspend.call(context).catch(() => {});
    schedule(() => context.dispatchEvent(new Event("statechange")), 0);
    return context;
  });
  const readings = { currentTime: audioTime, state: ({ state }) => state };
  for (const [name, read] of Object.entries(readings)) {
    wrapGetter(BaseAudioContext.prototype, name, (original, context) =>
      audioClocks.has(context) ? read(audioClocks.get(context)) : original(),
    );
  }
  for (const name of ["baseLatency", "outputLatency"]) {
    defineGetter(AudioContext.prototype, name, () => 0);
  }
  AudioContext.prototype.getOutputTimestamp = function () {
    return { contextTime: this.currentTime, performanceTime: world.now };
  };
  for (const [name, state] of [["resume", "running"], ["suspend", "suspended"], ["close", "closed"]]) {
    wrap(AudioContext.prototype, name, async (original, context) => {
      const clock = audioClocks.get(context);
      if (clock.state === "closed") throw new DOMException("It is closed.", "InvalidStateError");
      if (state === "closed" || clock.isHeard) original().catch(() => {});
      if (clock.state === state) return;
      const since = state === "running" ? world.now : null;
      Object.assign(clock, { state, spent: audioTime(clock), since });
      for (const alarm of [...clock.alarms]) setAlarm(clock, alarm, alarm.time, alarm.callback);
      schedule(() => context.dispatchEvent(new Event("statechange")), 0);
    });
  }

  // A worklet runs only as the browser plays.
  wrapClass("AudioWorkletNode", (construct, [context]) => {
    const [node, clock] = [construct(), audioClocks.get(context)];
    if (!clock) return node;
    unstepped("audio");
    clock.isHeard = true;
    if (clock.state === "running") resume.call(context).catch(() => {});
    return node;
  });
  wrap(window.Worklet?.prototype, "addModule", (original) => hold(original()));
  wrap(OfflineAudioContext.prototype, "startRendering", (original) => hold(original()));
}

/** When a sound ends by the context's clock, at the rate that it has now. */
function endOf(node, { start, stop, offset, duration }) {
  if (!(node instanceof AudioBufferSourceNode && node.buffer)) return stop;
  const rate = Math.abs(node.playbackRate.value * 2 ** (node.detune.value / 1200));
  const length = Math.min(duration, node.loop ? Infinity : Math.max(0, node.buffer.duration - offset));
  return Math.min(stop, start + (length && length / rate));
}

function stepSounds() {
  function plan(node) {
    const [sound, clock] = [sounds.get(node), audioClocks.get(node.context)];
    if (!sound || sound.hasEnded) return;
    setAlarm(clock, sound, endOf(node, sound), () => {
      if (endOf(node, sound) > sound.time) return plan(node);
      sound.hasEnded = true;
      node.dispatchEvent(new Event("ended"));
    });
  }
  // A context that is not heard never ends a sound, so it is not given one to keep.
  const isHeard = (node) => audioClocks.get(node.context).isHeard;
  for (const { prototype } of [AudioScheduledSourceNode, AudioBufferSourceNode]) {
    wrap(prototype, "start", (original, node, [when = 0, offset = 0, duration = Infinity]) => {
      if (!audioClocks.has(node.context)) return original();
      if (sounds.has(node)) throw new DOMException("It has been started.", "InvalidStateError");
      if (isHeard(node)) original();
      const start = Math.max(when, node.context.currentTime);
      sounds.set(node, { start, stop: Infinity, offset, duration, isHeard: isHeard(node) });
      plan(node);
    });
  }
  wrap(AudioScheduledSourceNode.prototype, "stop", (original, node, [when = 0]) => {
    const sound = sounds.get(node);
    if (!sound || sound.isHeard) original();
    if (sound) sound.stop = Math.max(when, node.context.currentTime);
    plan(node);
  });
  wrapSetter(AudioBufferSourceNode.prototype, "loop", (set, node) => (set(), plan(node)));
  wrapSetter(AudioBufferSourceNode.prototype, "buffer", (set, node) => (set(), plan(node)));

  // The browser's own events, where it plays after all, must be stopped before a game listens.
  const silenced = (node, type) => {
    const stop = (event) => event.isTrusted && event.stopImmediatePropagation();
    if (audioClocks.has(node.context)) node.addEventListener(type, stop);
    return node;
  };
  for (const kind of ["BufferSource", "Oscillator", "ConstantSource"]) {
    wrap(BaseAudioContext.prototype, `create${kind}`, (create) => silenced(create(), "ended"));
    wrapClass(`${kind.replace("Buffer", "AudioBuffer")}Node`, (create) => silenced(create(), "ended"));
  }

  // Engines mix their sound in this callback, and learn from it where their music has got to.
  wrap(BaseAudioContext.prototype, "createScriptProcessor", (original, context, args) => {
    const [node, clock] = [silenced(original(), "audioprocess"), audioClocks.get(context)];
    if (!clock) return node;
    const [, inputs = 2, outputs = 2] = args;
    const [inputBuffer, outputBuffer] = [inputs, outputs].map((channels) =>
      context.createBuffer(channels || 1, node.bufferSize, context.sampleRate),
    );
    const alarm = {};
    const next = (time) =>
      setAlarm(clock, alarm, time, () => {
        const playbackTime = time + outputBuffer.duration;
        next(playbackTime);
        const details = { inputBuffer, outputBuffer, playbackTime };
        node.dispatchEvent(new AudioProcessingEvent("audioprocess", details));
      });
    const method = (name, also) => {
      const value = (...given) => (also(), AudioNode.prototype[name].apply(node, given));
      Object.defineProperty(node, name, { value, writable: true, configurable: true });
    };
    method("connect", () => clock.alarms.has(alarm) || next(audioTime(clock)));
    method("disconnect", () => clearAlarm(clock, alarm));
    return node;
  });
}

if (stepped && !hasReleasedRules) stepAudioContexts();
