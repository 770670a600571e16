import type { Params } from './handler.js';
import { parseSchedule, type Schedule } from './schedule.js';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** The rarest day that can be asked for, 29 February on one weekday, comes at most 40 years apart. */
const LONGEST_GAP_MS = 41 * 366 * DAY_MS;
const WEEKDAY = new Intl.DateTimeFormat('en', { weekday: 'short', timeZone: 'UTC' });

/** UTC stands in for the scheduler's clock, because it has no daylight saving. */
function parseTime(text: string): number {
  const minute = `${text.slice(0, 10)}T${text.slice(11) || '00:00'}`;
  const time = new Date(`${minute}Z`);
  if (!time.toJSON()?.startsWith(minute)) throw new Error(`${text} is not a real date and time.`);
  return time.getTime();
}

function firesOn({ months, days, weekdays, eitherDay }: Schedule, date: Date): boolean {
  const [byDay, byWeekday] = [days.includes(date.getUTCDate()), weekdays.includes(date.getUTCDay())];
  return months.includes(date.getUTCMonth() + 1) && (eitherDay ? byDay || byWeekday : byDay && byWeekday);
}

function nextRun(schedule: Schedule, after: number): number {
  const times = schedule.hours.flatMap((hour) =>
    schedule.minutes.map((minute) => (hour * 60 + minute) * MINUTE_MS),
  );
  for (let day = Math.floor(after / DAY_MS) * DAY_MS; day < after + LONGEST_GAP_MS; day += DAY_MS) {
    const time = firesOn(schedule, new Date(day)) ? times.find((offset) => day + offset > after) : undefined;
    if (time !== undefined) return day + time;
  }
  throw new Error('This schedule never fires: none of its months has such a day.');
}

export function processMessage({ expression, after, count }: Params): string {
  const schedule = parseSchedule(expression);
  let time = after ? parseTime(after) : Date.now();
  return Array.from({ length: count }, () => {
    time = nextRun(schedule, time);
    return `${WEEKDAY.format(time)} ${new Date(time).toISOString().slice(0, -8).replace('T', ' ')}`;
  }).join('\n');
}
