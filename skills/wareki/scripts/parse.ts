/** A date as it was written. With no `era`, its year is Gregorian. */
export interface WrittenDate {
  era?: string;
  year: number;
  month?: number;
  day?: number;
}

const DIGITS = '〇一二三四五六七八九';
const DATE = /^(?:西暦|([^\d.]+)\.?)?(\d+)(?:[年./-](\d+)(?:[月./-](\d+)日?|月)?|年)?$/;

/** Reads both ways of writing kanji numerals: 三十一 and 二〇一九. */
function toArabic(text: string): string {
  return text
    .replace(/[〇一二三四五六七八九]/g, (digit) => String(DIGITS.indexOf(digit)))
    .replace(/(\d)?十(\d)?/g, (_, tens = '1', ones = '0') => tens + ones)
    .replace('元年', '1年');
}

export function parseDate(text: string): WrittenDate {
  // NFKC folds full-width letters and digits, and ligatures such as ㍻.
  const match = DATE.exec(toArabic(text.normalize('NFKC').replace(/\s/g, '')));
  if (!match) throw new Error(`「${text}」を日付として読めません。例: 令和元年5月1日、2019-05-01`);
  const [, era, year, month, day] = match;
  if (!era && year?.length !== 4) throw new Error('元号を付けるか、西暦を4桁で書いてください。');
  return {
    era: era?.toUpperCase(),
    year: Number(year),
    month: month ? Number(month) : undefined,
    day: day ? Number(day) : undefined,
  };
}
