// Periods of whole days in the browser's time zone, as an address names them: "7" is the last seven
// days with today, "2026-03-01..2026-03-09" has both ends, and an end may be left out.

export interface Days {
  first?: string;
  last?: string;
}

const RANGE = /^(\d{4}-\d\d-\d\d)?\.\.(\d{4}-\d\d-\d\d)?$/;

export function dayOf(time: Date): string {
  const pad = (n: number, digits = 2) => String(n).padStart(digits, "0");
  return `${pad(time.getFullYear(), 4)}-${pad(time.getMonth() + 1)}-${pad(time.getDate())}`;
}

/** When a day begins, or the one so many days later. Not every day has 24 hours. */
export function midnight(day: string, later = 0): Date {
  const time = new Date(`${day}T12:00`);
  time.setDate(time.getDate() + later);
  time.setHours(0);
  return time;
}

/** What is not a period is all time. */
export function daysOf(period: string, now = new Date()): Days {
  const today = dayOf(now);
  if (/^[1-9]\d{0,3}$/.test(period))
    return { first: dayOf(midnight(today, 1 - Number(period))), last: today };
  const [first, last] = (period.match(RANGE)?.slice(1) ?? []).map((day) =>
    day && dayOf(midnight(day)) === day ? day : undefined,
  );
  return first && last && first > last ? { first: last, last: first } : { first, last };
}

/** A period as the API takes it. */
export function bounds(period: string, now = new Date()): { since?: string; until?: string } {
  const { first, last } = daysOf(period, now);
  return { since: first && midnight(first).toISOString(), until: last && midnight(last, 1).toISOString() };
}

/** The days from the first to the last, or the latest so many of them. */
export function everyDay(first: string, last: string, most: number): string[] {
  const days: string[] = [];
  for (let day = last; day >= first && days.length < most; day = dayOf(midnight(day, -1))) days.push(day);
  return days.reverse();
}

/** "9 Mar", with the year if it is not this one. */
export function dayName(day: string, weekday?: "short"): string {
  const time = midnight(day);
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return time.toLocaleDateString(undefined, { weekday, day: "numeric", month: "short", year });
}
