// What an adapter's `reset` has noted goes on to the game's next page: see adapter_memory.py.
// Only data is carried, and `secretRandom`, which goes on from where it was.

const CARRIED = "__fogboxCarried";
const MAX_MEMORY_LENGTH = 1024 * 1024;

function remember(adapter, dealt, source, names, values) {
  function encode(key, value) {
    const own = this[key];
    if (own === dealt.secretRandom && own) return { [CARRIED]: "secretRandom" };
    if (own instanceof Map) return { [CARRIED]: "Map", value: [...own] };
    if (own instanceof Set) return { [CARRIED]: "Set", value: [...own] };
    if (own instanceof NativeDate) return { [CARRIED]: "Date", value };
    if (typeof own === "number" && !isFinite(own)) return { [CARRIED]: "Number", value: `${own}` };
    const isData = !own || typeof own !== "object" || Array.isArray(own);
    if (typeof own === "function" || !(isData || Object.getPrototypeOf(own) === Object.prototype)) {
      throw new TypeError("It belongs to this page");
    }
    return value;
  }
  const carried = (pairs) =>
    pairs.flatMap(([name, value]) => {
      try {
        const text = native.stringify(value, encode);
        return text?.length <= MAX_MEMORY_LENGTH ? [[name, text]] : [];
      } catch {
        return [];
      }
    });
  const words = new Set(source.match(/[\w$]+/g));
  const globals = [...source.matchAll(/\b(?:window|globalThis)\.([\w$]+)\s*=(?!=)/g)];
  return native.stringify({
    secretDraws: dealt.draws ?? 0,
    variables: carried(names.map((name, index) => [name, values[index]])),
    properties: carried(Object.entries(adapter).filter(([name]) => words.has(name))),
    globals: carried(globals.map(([, name]) => [name, window[name]])),
  });
}

function recall(adapter, dealt, memory, secret) {
  const { secretDraws, variables, properties, globals } = JSON.parse(memory);
  // These draws have been counted, on an earlier page.
  world.draws.secret -= secretDraws;
  dealing(null, secret, null, dealt);
  while (dealt.draws < secretDraws) dealt.secretRandom();
  const makers = {
    secretRandom: () => dealt.secretRandom,
    Map: (value) => new Map(value),
    Set: (value) => new Set(value),
    Date: (value) => new NativeDate(value),
    Number,
  };
  const decode = (text) =>
    JSON.parse(text, (_, value) => (value?.[CARRIED] ? makers[value[CARRIED]](value.value) : value));
  const assign = String(adapter.reset).includes("eval(__fogboxCode)") ? adapter.reset : () => {};
  for (const [name, text] of variables) {
    try {
      assign(`${name} = __fogboxValue`, decode(text));
    } catch {
      refill(assign(`typeof ${name} === "object" && ${name}`), decode(text));
    }
  }
  for (const [name, text] of properties) Reflect.set(adapter, name, decode(text));
  for (const [name, text] of globals) window[name] ??= decode(text);
}

/** A constant cannot be assigned to, so it is given the contents. */
function refill(target, value) {
  if (!target || target.constructor !== value?.constructor) return;
  target.clear?.();
  if (target instanceof Map) value.forEach((each, key) => target.set(key, each));
  else if (target instanceof Set) value.forEach((each) => target.add(each));
  else if (Array.isArray(target)) target.splice(0, Infinity, ...value);
  else for (const [key, each] of Object.entries(value)) Reflect.set(target, key, each);
}
