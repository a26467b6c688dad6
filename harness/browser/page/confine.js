// What a page could use to stall, to leave, or to reach beyond its window. The gateway, not this
// file, is what keeps it off the network.

// Games often announce their end in a dialog, and wipe their state as soon as it closes.
const dialog = (answer) => (_, suggestion) => {
  world.sample();
  blocked("dialog");
  return answer(suggestion);
};
window.alert = window.print = dialog(() => undefined);
window.confirm = dialog(() => true);
window.prompt = dialog((suggestion) => String(suggestion ?? ""));

wrap(window, "open", (original, _, [url, target]) => {
  if (["_self", "_top", "_parent"].includes(target)) return original();
  if (!config.hasHistory) blocked("pop-up");
  else if (isNewTab(String(target || "_blank"))) openInPlace(url);
  else return original();
  return null;
});
window.close = () => {};
intercept("beforeunload", (event) => event.stopImmediatePropagation());

intercept("click auxclick", (event) => {
  const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
  if (link?.target === "_blank" && !config.hasHistory) blocked("pop-up");
});

const refuseChooser = (event) => {
  if (!event.composedPath()[0].matches?.("input[type=file]")) return;
  event.preventDefault();
  blocked("file chooser");
};
addEventListener("click", refuseChooser, true);

// Leaving is put off until the host has decided on it, between two ticks.
if (isTop) {
  navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    // The game's listeners have heard of this one already.
    if (world.leaving?.allowed) return event.stopImmediatePropagation();
    world.sample();
    event.preventDefault();
    const { formData, destination, navigationType, sourceElement } = event;
    const reloads = navigationType === "reload";
    if (event.downloadRequest !== null) return blocked("download");
    if (reloads && !config.hasServer && !world.resetBy) return blocked("reload");
    const pushes = config.hasHistory && navigationType === "push";
    const form = sourceElement?.form ?? sourceElement;
    const enctype = sourceElement?.getAttribute("formenctype") ?? form?.getAttribute("enctype");
    world.leaving = { url: destination.url, formData, enctype, pushes, reloads };
  });
}

function leave() {
  const { url, formData, enctype, key, pushes, reloads } = world.leaving;
  world.leaving.allowed = true;
  if (key) return void traverseTo(key);
  if (reloads) return location.reload();
  if (!formData) return void navigation.navigate(url, { history: pushes ? "push" : "replace" });
  const form = (world.leaving.form = document.createElement("form"));
  Object.assign(form, { action: url, method: "post", enctype, target: "_self", hidden: true });
  form.addEventListener("formdata", (event) => {
    event.stopPropagation();
    formData.forEach((value, name) => event.formData.append(name, value));
  });
  document.documentElement.appendChild(form).submit();
}

// With no server and only relays allowed, a connection has no address to try.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) {
  wrapClass(name, (construct) => {
    blocked("webrtc");
    return construct([{ iceServers: [], iceTransportPolicy: "relay" }]);
  });
}
if (window.RTCPeerConnection) {
  RTCPeerConnection.prototype.constructor = RTCPeerConnection;
  RTCPeerConnection.prototype.setConfiguration = () => {};
}

wrap(window.ServiceWorkerContainer?.prototype, "register", () => {
  blocked("service worker");
  const refusal = new DOMException("Fogbox runs no service worker.", "SecurityError");
  return hasReleasedRules ? new native.Promise(() => {}) : native.Promise.reject(refusal);
});

for (const name of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) {
  wrap(window, name, async () => {
    blocked("file chooser");
    throw new DOMException("The user aborted a request.", "AbortError");
  });
}

// The game fills its window already.
for (const name of ["requestFullscreen", "webkitRequestFullscreen", "webkitRequestFullScreen"]) {
  Element.prototype[name] = async () => {};
}

// Nobody reads the console, yet each line would travel to Playwright and be kept there.
for (const name of Object.keys(console)) {
  if (typeof console[name] === "function" && name !== "createTask") console[name] = () => {};
}
addEventListener("error", ({ message, filename, lineno }) => {
  world.firstError ??= `${message} at ${filename?.split("/").pop()}:${lineno}`;
});

defineGetter(Navigator.prototype, "hardwareConcurrency", () => 4);
defineGetter(Navigator.prototype, "deviceMemory", () => 8);
