import type { Params } from './handler.js';
import { parseDate, type WrittenDate } from './parse.js';

interface Era {
  name: string;
  letter: string;
  /** Its first and last days, as YYYYMMDD. The day of a change belongs to the new era. */
  first: number;
  last: number;
}

const ERAS: Era[] = [
  { name: '明治', letter: 'M', first: 1868_01_25, last: 1912_07_29 },
  { name: '大正', letter: 'T', first: 1912_07_30, last: 1926_12_24 },
  { name: '昭和', letter: 'S', first: 1926_12_25, last: 1989_01_07 },
  { name: '平成', letter: 'H', first: 1989_01_08, last: 2019_04_30 },
  { name: '令和', letter: 'R', first: 2019_05_01, last: Infinity },
];
/** Before Meiji 6 the calendar was lunisolar, so months and days do not carry over. */
const FIRST_SOLAR_YEAR = 1873;

function yearBefore(era: Era): number {
  return Math.floor(era.first / 10000) - 1;
}

function monthAndDay({ month, day }: WrittenDate): string {
  return (month === undefined ? '' : `${month}月`) + (day === undefined ? '' : `${day}日`);
}

function inEra(era: Era, date: WrittenDate): string {
  const year = date.year - yearBefore(era);
  return `${era.name}${year === 1 ? '元' : year}年${monthAndDay(date)}`;
}

/** The eras of a Gregorian year, month or day: two, if it spans a change. */
function erasOf(date: WrittenDate): Era[] {
  const { year, month, day } = date;
  const first = year * 10000 + (month ?? 1) * 100 + (day ?? 1);
  const last = year * 10000 + (month ?? 12) * 100 + (day ?? 31);
  const eras = ERAS.filter((era) => era.first <= last && first <= era.last);
  if (eras.length === 0) throw new Error('明治より前の日付には対応していません。');
  if (month === undefined) return eras;
  if (year < FIRST_SOLAR_YEAR) throw new Error('明治5年までは旧暦のため、年だけを指定してください。');
  const real = new Date(Date.UTC(year, month - 1, day ?? 1));
  if (real.getUTCFullYear() !== year || real.getUTCMonth() !== month - 1) {
    throw new Error(`${year}年${monthAndDay(date)}は存在しません。`);
  }
  return eras;
}

function toWareki(date: WrittenDate): string {
  return erasOf(date)
    .map((era) => inEra(era, date))
    .join('／');
}

export function processMessage(params: Params): string {
  const written = parseDate(params.date);
  if (!written.era) return toWareki(written);

  const era = ERAS.find(({ name, letter }) => [name, name[0], letter].includes(written.era));
  if (!era) throw new Error(`「${written.era}」は対応していない元号です。明治から令和までを変換できます。`);
  const date = { ...written, year: yearBefore(era) + written.year };
  const western = `${date.year}年${monthAndDay(date)}`;
  if (erasOf(date).includes(era)) return western;
  throw new Error(`${inEra(era, date)}は存在しません。${western}は${toWareki(date)}です。`);
}
