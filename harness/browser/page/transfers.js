// Loading takes no game time. Each transfer gets a place in a queue; the stepper waits for it
// before the next tick, and only then tells the game, in the order in which the game asked.

function enqueue(isOver = () => false) {
  const transfer = { isOver: () => transfer.ended || !frame.isLive() || isOver(), deliver() {} };
  transfer.end = (deliver) => {
    Object.assign(transfer, { ended: true }, deliver && { deliver });
    transfer.onEnd?.();
    transfer.wake?.();
  };
  world.transfers.push(transfer);
  world.onWork?.();
  return transfer;
}

function hold(promise, transfer) {
  if (world.unheld) return promise;
  transfer ??= enqueue();
  return new native.Promise((resolve, reject) =>
    promise.then(
      (value) => transfer.end(() => resolve(value)),
      (error) => transfer.end(() => reject(reportable(error))),
    ),
  );
}

// Chromium takes a failed json() for an error of another origin's script, and tells no listener.
const reportable = (error) => (error instanceof SyntaxError ? new SyntaxError(error.message) : error);

const whenLate = (transfer) => new native.Promise((go) => (transfer.isLate ? go() : (transfer.goOn = go)));

/** For work whose events cannot be put off: the stepper only waits for it. */
function waitFor(target, types, isOver) {
  const transfer = enqueue(isOver);
  for (const type of types) target.addEventListener(type, () => transfer.end(), { once: true });
  return target;
}

function holdPromises() {
  const bodies = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
  const methods = [
    [window, ["createImageBitmap"]],
    [Response.prototype, bodies],
    [Blob.prototype, bodies],
    [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
    [FontFace.prototype, ["load"]],
    [Object.getPrototypeOf((window.document ?? window).fonts), ["load"]],
    [OffscreenCanvas.prototype, ["convertToBlob"]],
    [window.SubtleCrypto?.prototype, ["digest", "importKey", "encrypt", "decrypt", "sign"]],
    [window.CacheStorage?.prototype, ["open", "match", "has", "keys", "delete"]],
    [window.Cache?.prototype, ["match", "put", "add", "addAll", "keys", "delete"]],
  ];
  const readAll = Response.prototype.arrayBuffer;
  wrap(window, "fetch", (original, _, args) => {
    const transfer = world.unheld ? {} : enqueue();
    const request = stamped(args);
    const send = () => original(request ? [request] : args);
    const sent = request ? asRequest(transfer, request.method, request.url, send) : send();
    const whole = sent.then(async (response) => {
      if (response.headers.get("content-type")?.includes("event-stream")) {
        unstepped("event source");
        world.hasStreams = true;
      } else {
        // A body may never end, and the game then reads it as it comes.
        await native.Promise.race([readAll.call(response.clone()), whenLate(transfer)]);
      }
      return response;
    });
    return hold(whole, transfer);
  });
  for (const [owner, names] of methods) {
    for (const name of names) wrap(owner, name, (original) => hold(original()));
  }
  wrap(window.BaseAudioContext?.prototype, "decodeAudioData", (original, _, [data, done, failed]) => {
    const decoded = hold(original([data]));
    if (done || failed) decoded.then(done, failed);
    return decoded;
  });
  // The browser encodes when it is idle, which it may never be between frames.
  wrap(window.HTMLCanvasElement?.prototype, "toBlob", (_, canvas, [callback, ...format]) => {
    fetch(canvas.toDataURL(...format))
      .then((response) => response.blob())
      .then(callback);
  });
}

function holdRequests() {
  const PROGRESS = ["readystatechange", "progress"];
  const ENDINGS = ["load", "error", "timeout"];
  const requests = new WeakMap();
  wrapClass("XMLHttpRequest", (construct) => {
    const request = construct();
    const listener = (event) => {
      const state = requests.get(request);
      if (!event.isTrusted || !state?.transfer) return;
      event.stopImmediatePropagation();
      if (ENDINGS.includes(event.type)) state.ending = event.type;
      if (event.type !== "loadend") return;
      const size = { lengthComputable: true, loaded: event.loaded, total: event.loaded };
      state.transfer.end(() => {
        if (requests.get(request) !== state) return;
        for (const type of [...PROGRESS, state.ending, "loadend"]) {
          request.dispatchEvent(new ProgressEvent(type, size));
        }
      });
    };
    for (const type of [...PROGRESS, ...ENDINGS, "loadend"]) {
      request.addEventListener(type, listener);
    }
    return request;
  });
  const restart = (request, state) => {
    requests.get(request)?.transfer?.end();
    requests.set(request, state);
  };
  const prototype = XMLHttpRequest.prototype;
  wrap(prototype, "open", (original, request, args) => {
    restart(request, { isAsync: args.length < 3 || Boolean(args[2]), args });
    return original();
  });
  wrap(prototype, "abort", (original, request) => (restart(request, {}), original()));
  wrap(prototype, "send", (original, request) => {
    const state = requests.get(request);
    const [method, address] = state?.args ?? [];
    if (request.readyState === request.OPENED && ownPath(address)) {
      request.setRequestHeader(TICK_HEADER, world.tick);
    }
    const isHeld = state?.isAsync && !state.transfer && !world.unheld;
    if (!isHeld || request.readyState !== request.OPENED) return original();
    state.transfer = enqueue();
    const send = () => requests.get(request) === state && original();
    asRequest(state.transfer, String(method), address, send);
  });
}

const loading = new WeakMap();

/** Wait for an element's `load` or `error`; with `putOff`, the game hears of it in its turn. */
function holdElement(element, putOff, isOver) {
  if (element.ownerDocument !== document || loading.get(element)?.isOver() === false) return;
  const transfer = enqueue(isOver);
  loading.set(element, transfer);
  const listener = (event) => {
    if (!event.isTrusted) return;
    for (const type of ["load", "error"]) element.removeEventListener(type, listener, true);
    if (!putOff || transfer.isOver()) return transfer.end();
    event.stopImmediatePropagation();
    transfer.end(() => element.dispatchEvent(new Event(event.type)));
  };
  for (const type of ["load", "error"]) element.addEventListener(type, listener, true);
}

function holdImage(image) {
  if (!world.unheld) holdElement(image, true, () => !image.src && !image.srcset);
}

function holdMedia(media) {
  const isIdle = () => media.networkState !== media.NETWORK_LOADING && media.preload !== "auto";
  const isOver = () => media.readyState === media.HAVE_ENOUGH_DATA || media.error || isIdle();
  if (media.src && !media.src.startsWith("blob:")) {
    waitFor(media, ["canplaythrough", "error"], isOver);
  }
}

function holdInserted(element) {
  const isGone = () => !element.isConnected;
  if (element.localName === "img") {
    if (!element.complete) holdImage(element);
  } else if (element.localName === "iframe") {
    const isLoaded = () => {
      const inner = element.contentDocument;
      return inner?.readyState === "complete" && inner.URL !== "about:blank";
    };
    const address = element.srcdoc ? "http:" : element.src;
    if (/^(http|blob):/.test(address)) holdElement(element, false, () => isGone() || isLoaded());
  } else if (element.localName === "link") {
    if (!element.sheet && !element.disabled) holdElement(element, false, isGone);
  } else if (fresh.delete(element) && /^$|script|module/.test(element.type) && !element.noModule) {
    holdElement(element, false);
  }
}

// A script from innerHTML, or one that is moved, never loads.
const fresh = new WeakSet();

function holdElements() {
  for (const name of ["src", "srcset"]) {
    wrapSetter(HTMLImageElement.prototype, name, (set, image) => (set(), holdImage(image)));
  }
  wrap(HTMLImageElement.prototype, "setAttribute", (original, image, [name]) => {
    original();
    if (name === "src" || name === "srcset") holdImage(image);
  });
  // The browser's own decode() waits for a frame, which no tick would bring.
  HTMLImageElement.prototype.decode = async function () {
    const poll = (resolve) => (this.complete ? resolve() : native.setTimeout(poll, 1, resolve));
    await hold(new native.Promise(poll));
    if (!this.naturalWidth) throw new DOMException("Cannot decode the image.", "EncodingError");
  };
  wrapSetter(HTMLScriptElement.prototype, "src", (set, script) => {
    set();
    if (script.isConnected) return;
    // Scripts that load side by side then run in the order in which they were added.
    script.async = false;
    fresh.add(script);
  });
  wrapSetter(HTMLMediaElement.prototype, "src", (set, media) => (set(), holdMedia(media)));
  wrap(HTMLMediaElement.prototype, "load", (original, media) => (original(), holdMedia(media)));
  wrapClass("Audio", (construct) => {
    const audio = construct();
    holdMedia(audio);
    return audio;
  });

  // Until its load event, the document itself waits for what is in it.
  const LOADERS = "img, iframe, script[src], link[rel~=stylesheet][href]";
  const observer = new MutationObserver((records) => {
    for (const { addedNodes, target, type } of records) {
      for (const node of type === "attributes" ? [target] : addedNodes) {
        if (node.nodeType !== Node.ELEMENT_NODE || !node.isConnected) continue;
        if (node.matches(LOADERS)) holdInserted(node);
        if (node.firstElementChild) node.querySelectorAll(LOADERS).forEach(holdInserted);
      }
    }
  });
  const changes = { childList: true, subtree: true, attributeFilter: ["src"] };
  addEventListener("load", () => observer.observe(document, changes), true);
}

function waitForStorage() {
  wrap(IDBFactory.prototype, "open", (open) => waitFor(open(), ["success", "error", "blocked"]));
  wrap(IDBDatabase.prototype, "transaction", (begin) => waitFor(begin(), ["complete", "abort"]));
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    wrap(FileReader.prototype, name, (read, reader) => void (read(), waitFor(reader, ["loadend"])));
  }
}

if (stepped) {
  holdPromises();
  holdRequests();
  if (!config.worker) holdElements();
  waitForStorage();
}
