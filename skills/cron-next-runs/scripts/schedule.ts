export interface Schedule {
  minutes: number[];
  hours: number[];
  days: number[];
  months: number[];
  /** Sunday is 0. */
  weekdays: number[];
  /** Whether a day needs to match only one of the two day fields. */
  eitherDay: boolean;
}

interface Field {
  label: string;
  min: number;
  max: number;
  /** Names of the values from `min` on. */
  names?: string;
}

const MINUTE: Field = { label: 'minute', min: 0, max: 59 };
const HOUR: Field = { label: 'hour', min: 0, max: 23 };
const DAY: Field = { label: 'day of month', min: 1, max: 31 };
const MONTH: Field = {
  label: 'month',
  min: 1,
  max: 12,
  names: 'jan feb mar apr may jun jul aug sep oct nov dec',
};
const WEEKDAY: Field = { label: 'day of week', min: 0, max: 7, names: 'sun mon tue wed thu fri sat' };

const MACROS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

function readValue(text: string, { label, min, max, names }: Field): number {
  const value = /^\d+$/.test(text) ? Number(text) : min + (names?.split(' ').indexOf(text) ?? -1);
  if (value < min || value > max) throw new Error(`"${text}" is no ${label}: use ${min} to ${max}.`);
  return value;
}

function readRange(text: string, field: Field): number[] {
  const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(text);
  if (!match) throw new Error(`Cannot read "${text}" as the ${field.label}.`);
  const [, from, to, step] = match;
  const first = from ? readValue(from, field) : field.min;
  const openEnd = from && !step ? first : field.max;
  // Sunday is both 0 and 7, so that fri-sun is a range.
  const last = to ? readValue(to === 'sun' && first > 0 ? '7' : to, field) : openEnd;
  const stride = Number(step ?? 1);
  if (first > last) throw new Error(`The range ${text} runs backwards.`);
  if (stride === 0) throw new Error(`The step in ${text} must be at least 1.`);
  return Array.from(
    { length: Math.floor((last - first) / stride) + 1 },
    (_, index) => first + index * stride,
  );
}

function readField(text: string, field: Field): number[] {
  return [...new Set(text.split(',').flatMap((range) => readRange(range, field)))].sort((a, b) => a - b);
}

export function parseSchedule(expression: string): Schedule {
  const text = expression.trim().toLowerCase();
  const fields = (MACROS.get(text) ?? text).split(/\s+/);
  if (fields.length !== 5) {
    throw new Error(
      'Expected five fields (minute, hour, day of month, month, day of week) or a macro such as @daily.',
    );
  }
  const [minute, hour, day, month, weekday] = fields as [string, string, string, string, string];
  return {
    minutes: readField(minute, MINUTE),
    hours: readField(hour, HOUR),
    days: readField(day, DAY),
    months: readField(month, MONTH),
    weekdays: readField(weekday, WEEKDAY).map((value) => value % 7),
    eitherDay: !day.startsWith('*') && !weekday.startsWith('*'),
  };
}
