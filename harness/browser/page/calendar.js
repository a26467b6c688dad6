// The pickers of date and time fields, as grids of pickers.js. A field that needs a day, an hour
// and a minute asks for them one after another.

const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const twoDigits = (number) => String(number).padStart(2, "0");
const countTo = (length) => Array.from({ length }, (_, index) => index);
const heading = (label, span) => ({ label, span, isGroup: true });

function utcDay(year, month, day) {
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  return date;
}

/** A detached field, by which the browser itself spells values and checks them. */
const probeField = (type, settings) =>
  Object.assign(document.createElement("input"), { type }, settings);

function isInRange({ type, min, max }, earliest, latest = earliest) {
  const validity = (value) => probeField(type, { min, max, value }).validity;
  return !validity(latest).rangeUnderflow && !validity(earliest).rangeOverflow;
}

const valueEntry = (field, label, value) => ({
  label,
  choose: isInRange(field, value) ? () => setValue(field, value) : null,
  isChosen: field.value === value,
});

/** The field's date, or else today's, brought within the field's range. */
function startingDay({ type, value, min, max }) {
  const asDate = (text) => {
    const probe = probeField(type, { value: text });
    return probe.valueAsDate?.getTime() ?? probe.valueAsNumber;
  };
  const today = new Date();
  const now = utcDay(today.getFullYear(), today.getMonth(), today.getDate()).getTime();
  const within = Math.min(Math.max(now, asDate(min) || -Infinity), asDate(max) || Infinity);
  return new Date(value ? asDate(value) : within);
}

function dayGrid(field, start = startingDay(field)) {
  const [year, month] = [start.getUTCFullYear(), start.getUTCMonth()];
  const turn = (label, months, key) => ({
    label,
    key,
    next: () => dayGrid(field, utcDay(year, month + months, 1)),
  });
  const dayEntry = (day) => {
    const valueAsDate = utcDay(year, month, day);
    const { value } = probeField(field.type === "week" ? "week" : "date", { valueAsDate });
    if (field.type !== "datetime-local") return valueEntry(field, String(day), value);
    const isOpen = isInRange(field, `${value}T00:00`, `${value}T23:59`);
    return { label: String(day), next: isOpen ? () => hourGrid(field, `${value}T`) : null };
  };
  const days = countTo(utcDay(year, month + 1, 0).getUTCDate()).map((day) => dayEntry(day + 1));
  days[start.getUTCDate() - 1].isStart = true;
  const entries = [
    ...[turn("<<", -12), turn("<", -1, "PageUp"), heading(`${MONTH_NAMES[month]} ${year}`, 3)],
    ...[turn(">", 1, "PageDown"), turn(">>", 12)],
    ..."Su Mo Tu We Th Fr Sa".split(" ").map((name) => heading(name)),
    ...countTo(utcDay(year, month, 1).getUTCDay()).map(() => heading("")),
    ...days,
  ];
  return { entries, columns: 7 };
}

function monthGrid(field, start = startingDay(field)) {
  const year = start.getUTCFullYear();
  const turn = (label, years, key) => ({
    label,
    key,
    next: () => monthGrid(field, utcDay(year + years, start.getUTCMonth(), 1)),
  });
  const months = MONTH_NAMES.map((name, month) =>
    valueEntry(field, name, probeField("month", { valueAsDate: utcDay(year, month, 1) }).value),
  );
  months[start.getUTCMonth()].isStart = true;
  const head = [turn("<", -1, "PageUp"), heading(String(year), 2), turn(">", 1, "PageDown")];
  return { entries: [...head, ...months], columns: 4 };
}

/** `day` is what comes before the time in the field's value. */
function hourGrid(field, day = "") {
  const hours = countTo(24).map(twoDigits);
  const entries = hours.map((hour) => ({
    label: hour,
    next: isInRange(field, `${day}${hour}:00`, `${day}${hour}:59`)
      ? () => minuteGrid(field, `${day}${hour}:`)
      : null,
    isStart: hour === (field.value.match(/(\d\d):/)?.[1] ?? "00"),
  }));
  return { entries: [heading("Hour", 6), ...entries], columns: 6 };
}

function minuteGrid(field, hour) {
  const minutes = countTo(60).map(twoDigits);
  const entries = minutes.map((minute) => valueEntry(field, minute, hour + minute));
  if (!entries.some((entry) => entry.isChosen)) entries[0].isStart = true;
  return { entries: [heading("Minute", 6), ...entries], columns: 6 };
}

const CALENDARS = {
  date: dayGrid,
  week: dayGrid,
  "datetime-local": dayGrid,
  month: monthGrid,
  time: hourGrid,
};

function openCalendar(field) {
  if (field.matches(":read-write")) openPicker(field, CALENDARS[field.type](field));
}
