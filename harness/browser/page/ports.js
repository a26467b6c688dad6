// Message ports. Frameworks use a channel to themselves as a timer of no delay, so it is made one.
//
// A port whose other end is in another thread has a *tie*. The browser carries its messages, but
// each is held until its *notice* has come by way of the links between workers and their owners,
// which keep a fixed order. `routes` leads from a port's id to its tie, or to the link towards it.

world.ports ??= new WeakMap();
world.routes ??= new Map();
world.broadcasts ??= new Set();

const transferredIn = (options) => [...(options?.transfer ?? (Array.isArray(options) ? options : []))];
const isPort = (value) => Object.prototype.toString.call(value) === "[object MessagePort]";

/** Follow a port from before the game can listen to it. */
function followPort(port, state) {
  world.ports.set(port, Object.assign(state, { port, unread: 0 }));
  port.addEventListener("message", (event) => {
    if (!(event.isTrusted && state.id)) return;
    event.stopImmediatePropagation();
    state.inbox.push(event);
    state.waiting?.[0]?.wake?.();
  });
  return state;
}

function tieChannel(state) {
  const id = `${world.name ?? ""}/${(world.channelCount = (world.channelCount ?? 0) + 1)}`;
  for (const [end, own, far] of [[state, "a", "b"], [state.peer, "b", "a"]]) {
    const notices = Array.from({ length: end.isStarted ? 0 : end.unread }, () => ({ ports: [] }));
    Object.assign(end, { id: id + own, farId: id + far, notices, inbox: [], peer: null });
    world.routes.set(end.id, end);
  }
}

/** What another thread must know of the ports that are sent to it, with the notices they hold. */
function describePorts(transfer) {
  const describe = ({ id, farId, notices }) => ({
    id,
    farId,
    notices: notices.map(({ ports }) => ({ ports: ports.map((tie) => tie && describe(tie)) })),
  });
  return transfer.filter(isPort).map((port) => {
    const state = world.ports.get(port);
    if (state?.peer) tieChannel(state);
    if (!state?.id) unstepped("worker");
    return state?.id && describe(state);
  });
}

/** Note that ports came `from` one link and go `to` another. With no `to`, they become ties. */
function routePorts(ports, from, to) {
  for (const port of ports.filter(Boolean)) {
    if (from && !world.routes.has(port.farId)) world.routes.set(port.farId, from);
    world.routes.set(port.id, to ?? Object.assign(port, { inbox: [] }));
    for (const notice of port.notices) routePorts(notice.ports, from, to);
  }
}

function passNotice(notice, from) {
  const route = world.routes.get(notice.to) ?? world.owner;
  if (!route) return;
  routePorts(notice.ports, from, route.send && route);
  if (route.send) return route.send(notice);
  route.notices.push(notice);
  deliverNotices(route);
}

function deliverNotices(tie) {
  if (!tie.isStarted) return;
  for (const { ports, isDirect } of tie.notices.splice(0)) {
    const hasCome = () => tie.isClosed || tie.inbox.length > 0;
    const deliver = () => {
      const event = tie.inbox.shift();
      if (event && !tie.isClosed) dispatchMessage(tie.port, event.data, event.ports, ports);
    };
    if (isDirect && !world.owner) {
      const poll = () => (hasCome() ? deliver() : native.setTimeout(poll, 1));
      poll();
      continue;
    }
    (tie.waiting ??= []).push(enqueue(hasCome));
    tie.waiting.at(-1).deliver = () => (tie.waiting.shift(), deliver());
  }
}

function dispatchMessage(target, data, ports = [], ties = [], type = "message") {
  ties.forEach((tie, index) => tie && followPort(ports[index], tie));
  const source = type === "connect" ? ports[0] : null;
  target.dispatchEvent(new MessageEvent(type, { data, ports: [...ports], source }));
}

/** Ports that go where no notice can follow, such as into a worklet, keep the browser's timing. */
function releasePorts(transfer) {
  for (const port of transfer) {
    const state = world.ports.get(port);
    if (state?.peer) state.peer = state.peer.peer = null;
    if (state?.id) passRelease({ released: state.farId });
  }
}

function passRelease(release) {
  const route = world.routes.get(release.released) ?? world.owner;
  if (route?.send) return route.send(release);
  unstepped("worker");
  if (!route) return;
  route.id = null;
  for (const { data, ports } of route.inbox.splice(0)) dispatchMessage(route.port, data, ports);
}

/** Tell this thread's channels of that name, and every other thread. */
function passBroadcast(broadcast, from) {
  for (const channel of world.broadcasts) {
    if (channel === from || channel.name !== broadcast.channel) continue;
    const data = structuredClone(broadcast.data);
    schedule(() => world.broadcasts.has(channel) && dispatchMessage(channel, data), 0);
  }
  for (const link of [world.owner, ...world.workers]) if (link !== from) link?.send(broadcast);
}

function stepChannels() {
  wrapClass("MessageChannel", (construct) => {
    const channel = construct();
    const first = followPort(channel.port1, {});
    first.peer = followPort(channel.port2, { peer: first });
    return channel;
  });
  wrap(MessagePort.prototype, "postMessage", (original, port, args) => {
    const { id, farId, peer } = world.ports.get(port) ?? {};
    if (id) {
      const transfer = transferredIn(args[1]);
      original([args[0], transfer]);
      const shares = sharesMemory(args[0]);
      return passNotice({ to: farId, ports: describePorts(transfer), shares });
    }
    // A port that nobody listens to here may be on its way to another frame.
    if (args[1] || !peer?.isStarted) {
      if (peer) peer.unread++;
      releasePorts(transferredIn(args[1]));
      return original();
    }
    const data = structuredClone(args[0]);
    schedule(() => peer.port.dispatchEvent(new MessageEvent("message", { data })), 0);
  });
  const start = (original, port) => {
    original();
    const state = world.ports.get(port) ?? {};
    state.isStarted = true;
    if (state.id) deliverNotices(state);
  };
  wrap(MessagePort.prototype, "start", start);
  wrapSetter(MessagePort.prototype, "onmessage", start);
  wrap(MessagePort.prototype, "close", (original, port) => {
    Object.assign(world.ports.get(port) ?? {}, { isClosed: true });
    original();
  });
  if (!world.owner) intercept("message", () => world.messages++);
}

function stepBroadcasts() {
  wrapClass("BroadcastChannel", (construct) => {
    const channel = construct();
    world.broadcasts.add(channel);
    return channel;
  });
  wrap(BroadcastChannel.prototype, "close", (close, channel) => {
    world.broadcasts.delete(channel);
    close();
  });
  wrap(BroadcastChannel.prototype, "postMessage", (original, channel, [data]) => {
    if (!world.broadcasts.has(channel)) return original();
    passBroadcast({ channel: channel.name, data: structuredClone(data) }, channel);
  });
}

if (stepped) stepChannels();
if (stepped && !hasReleasedRules) stepBroadcasts();
if (stepped && hasReleasedRules) {
  wrap(Worker.prototype, "postMessage", (post, _, args) => {
    releasePorts(transferredIn(args[1]));
    post();
  });
}
