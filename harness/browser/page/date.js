// A game begins at its start time, in both time modes.

const EPOCH = config.startTime;
let elapsed = stepped ? () => world.now : native.now;
const dateNow = () => EPOCH + Math.floor(elapsed() + 1e-6);

const NativeDate = Date;
NativeDate.now = dateNow;
window.Date = NativeDate.prototype.constructor = new Proxy(NativeDate, {
  apply: () => new NativeDate(dateNow()).toString(),
  construct: (_, args, target) =>
    Reflect.construct(NativeDate, args.length ? args : [dateNow()], target),
});
defineGetter(Performance.prototype, "timeOrigin", () => EPOCH);

const formats = Intl.DateTimeFormat.prototype;
const boundFormat = Object.getOwnPropertyDescriptor(formats, "format").get;
defineGetter(formats, "format", function () {
  const format = boundFormat.call(this);
  return (date = dateNow()) => format(date);
});
wrap(formats, "formatToParts", (original, _, [date = dateNow()]) => original([date]));

if (window.Temporal) {
  const instant = () => Temporal.Instant.fromEpochMilliseconds(dateNow());
  const zoned = (zone = "UTC") => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone) => zoned(zone).toPlainTime(),
  });
}

// The cookie jar knows the real date, by which "next week" has long passed.
wrapSetter(window.Document?.prototype, "cookie", (set, _, cookie) =>
  set(
    String(cookie).replace(/;\s*expires=([^;]*)/i, (_, date) =>
      NativeDate.parse(date) <= dateNow() ? "; max-age=0" : "",
    ),
  ),
);
