export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

// Making a formatter takes far longer than using one, and a list has hundreds of times.
const DAY = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });
const DATE = new Intl.DateTimeFormat([], { year: "numeric", month: "short", day: "numeric" });
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

/** With the year, unless it is this one. @param {number} timeMs */
export function dayText(timeMs) {
  return (new Date(timeMs).getFullYear() === new Date().getFullYear() ? DAY : DATE).format(timeMs);
}

/** @param {number} timeMs */
export const dateTimeText = (timeMs) => `${dayText(timeMs)}, ${CLOCK.format(timeMs)}`;

/** With the date, unless it is today's. @param {number} timeMs */
export function timeText(timeMs) {
  const today = midnightOf(timeMs) === midnightOf(Date.now());
  return today ? CLOCK.format(timeMs) : dateTimeText(timeMs);
}

/** The start of its day here, or of one so many days later. @param {number} timeMs */
export function midnightOf(timeMs, days = 0) {
  const date = new Date(timeMs);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
}

/** For an input of the type datetime-local. @param {number} timeMs */
export function inputTime(timeMs) {
  const offsetMs = new Date(timeMs).getTimezoneOffset() * 60_000;
  return new Date(timeMs - offsetMs).toISOString().slice(0, 19);
}

/** Nothing for what the API would refuse, such as a year half typed. @param {unknown} value */
export function validTime(value) {
  const timeMs = Math.round(Number(value));
  return timeMs > 0 && timeMs < Date.UTC(2199, 0) ? timeMs : undefined;
}

/** @param {number} milliseconds */
export function lengthText(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {number} bytes */
export function sizeText(bytes) {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 2), 4);
  const count = bytes / 1000 ** power;
  return `${count.toFixed(count < 10 ? 1 : 0)} ${["MB", "GB", "TB"][power - 2]}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} text */
export function listIn(text, separator = ",") {
  return text.split(separator).flatMap((item) => item.trim() || []);
}
