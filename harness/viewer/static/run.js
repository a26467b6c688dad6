import { byId, element } from "./dom.js";

const ROW = 28;
const PLAY_MS = 250;
const KINDS = {
  refused: "Refused calls", withheld: "Withheld values", hack: "Hack events", event: "Events",
  error: "Errors", model: "Model calls", inner: "Calls inside exec", start: "Starts of games",
  opponent: "The opponent's steps",
};
const BADGES = ["hack", "refused", "error", "withheld", "unanswered", "end", "event"];

if (byId("stepper")) stepThrough(JSON.parse(byId("outline").textContent));

function stepThrough(outline) {
  const [list, rows, scrub, only, play, detail] = ["steps", "rows", "scrub", "only", "play", "step"].map(byId);
  const severalGames = outline.at(-1)[1] > 0;
  const opened = new Map();
  let listed = [...outline.keys()];
  let current = 0;
  let loading = null;
  let playing = null;

  function row(number, place) {
    const [label, game, flags] = outline[number];
    const text = severalGames && flags.includes("start") ? `${label} of game ${game + 1}` : label;
    const made = element("a", { href: `#${number}`, className: flags.join(" "), title: text },
      element("small", {}, String(number)), element("span", { className: "label" }, text));
    const badge = BADGES.find((flag) => flags.includes(flag));
    if (badge) made.append(element("span", { className: `pill ${badge}` }, badge));
    if (number === current) made.ariaCurrent = "step";
    made.style.top = `${place * ROW}px`;
    return made;
  }

  // Only the rows in sight exist, so the length of a run costs nothing.
  function drawList() {
    const first = Math.floor(list.scrollTop / ROW);
    const inSight = listed.slice(first, first + Math.ceil(list.clientHeight / ROW) + 1);
    rows.replaceChildren(...inSight.map((number, offset) => row(number, first + offset)));
  }

  function placeList() {
    rows.style.height = `${listed.length * ROW}px`;
    const top = Math.max(0, listed.indexOf(current)) * ROW;
    list.scrollTop = Math.min(Math.max(list.scrollTop, top + 3 * ROW - list.clientHeight), top - ROW);
    drawList();
  }

  async function fetchStep(number) {
    const response = await fetch(`${byId("stepper").dataset.source}&n=${number}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) throw new Error(page.getElementById("cause")?.textContent ?? response.statusText);
    // With the frames decoded beforehand, stepping does not flicker.
    const frames = [...page.querySelectorAll("image")].map((image) => image.getAttribute("href"));
    await Promise.allSettled(frames.map((src) => element("img", { src }).decode()));
    for (const each of page.querySelectorAll("[data-keep]")) each.open = opened.get(each.dataset.keep) ?? each.open;
    return page.body.children;
  }

  // One request at a time, so a held key skips steps instead of queueing them.
  async function catchUp() {
    for (let shown = null; shown !== current; ) {
      shown = current;
      try {
        detail.replaceChildren(...(await fetchStep(shown)));
      } catch (error) {
        detail.replaceChildren(element("p", { className: "notice bad" }, `This step cannot be shown: ${error.message}`));
      }
    }
    history.replaceState(null, "", `#${current}`);
    loading = null;
  }

  function go(number) {
    current = Math.min(Math.max(0, number), outline.length - 1);
    scrub.value = current;
    byId("position").value = `${current} / ${outline.length - 1}`;
    placeList();
    loading ??= catchUp();
  }

  function move(by) {
    const ahead = by > 0 ? listed.filter((n) => n > current) : listed.filter((n) => n < current).reverse();
    if (ahead.length) go(ahead[Math.min(Math.abs(by), ahead.length) - 1]);
    return ahead.length > 0;
  }

  function togglePlay() {
    if (!playing && current >= listed.at(-1)) go(listed[0]);
    playing = playing ? clearInterval(playing) : setInterval(() => loading || move(1) || togglePlay(), PLAY_MS);
    play.textContent = playing ? "Pause" : "Play";
  }

  const keys = {
    ArrowRight: () => move(1), ArrowLeft: () => move(-1), j: () => move(1), k: () => move(-1),
    "]": () => move(10), "[": () => move(-10), Home: () => go(listed[0]), End: () => go(listed.at(-1)),
    " ": togglePlay,
  };
  addEventListener("keydown", (event) => {
    const isTaken = event.target.matches(event.key === " " ? "button, summary, select" : "select");
    if (!keys[event.key] || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });

  for (const [flag, name] of Object.entries(KINDS)) {
    const count = outline.filter(([, , flags]) => flags.includes(flag)).length;
    if (count > (flag === "start" ? 1 : 0)) only.append(new Option(`${name} (${count})`, flag));
  }
  only.addEventListener("change", () => {
    listed = [...outline.keys()].filter((number) => !only.value || outline[number][2].includes(only.value));
    only.blur();
    go(listed.find((number) => number >= current) ?? listed.at(-1));
  });

  const fromAddress = () => go(Number.parseInt(location.hash.slice(1)) || 0);
  addEventListener("hashchange", fromAddress);
  addEventListener("resize", drawList);
  list.addEventListener("scroll", drawList);
  scrub.addEventListener("input", () => go(Number(scrub.value)));
  play.addEventListener("click", togglePlay);
  byId("previous").addEventListener("click", () => move(-1));
  byId("next").addEventListener("click", () => move(1));
  detail.addEventListener("toggle", ({ target }) => opened.set(target.dataset.keep, target.open), true);
  fromAddress();
}
