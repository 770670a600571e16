// Seeded texts for the differential runs.
import fc from 'fast-check';

/** Everyday sentences, and the characters that tokenizers tend to disagree on. */
export const SENTENCES = [
  'Your booking has been cancelled, and the refunds are being processed.',
  "The skies were dying; it's 72°F (22.2°C) at 9:30 a.m. — isn't that news?",
  'Die Straße zum Flughafen ist für Lkw gesperrt. ẞ',
  'Le café coûte 3,50 € : c’est déjà trop cher, naïve œuvre.',
  'İstanbul’da yarın ILIK bir hava bekleniyor.',
  'Ngày mai trời sẽ nắng ở Hà Nội.',
  'Ваш заказ отправлен и прибудет в четверг.',
  'Ο ΚΑΙΡΟΣ αύριο θα είναι ηλιόλουστος. ΟΔΟΣ.',
  '東京の明日の天気は晴れ、最高気温は２５度です。ｶﾀｶﾅ・人々のAPIキー',
  '您的订单已发货，预计周四送达。𠮷野家㈱',
  '내일 서울의 날씨는 맑겠습니다. ㅋㅋ',
  'พรุ่งนี้กรุงเทพฯ อากาศแจ่มใส ๒๕ องศา ใช้API2ตัว น้ำ',
  'ມື້ອື່ນອາກາດດີ ថ្ងៃស្អែកមេឃស្រឡះ မနက်ဖြန် နေသာမည်။',
  'कल दिल्ली में मौसम साफ़ रहेगा। நாளை வானிலை தெளிவாக இருக்கும்.',
  'سيكون الطقس مُشْمِسًا غدًا ٢٥ درجة. מחר יהיה שָׁמְשִׁי.',
  'snake_case camelCase x² ½ Ⅷ ① ﬁnal 👍🏽 ❤️ a\u200Db e\u0301 soft\u00ADhyphen\ttab\u00A0https://a.example/b?c=1',
];

export function sample<T>(arbitrary: fc.Arbitrary<T>, count: number): T[] {
  return fc.sample(arbitrary, { numRuns: count, seed: 1, unbiased: true });
}

/** Two texts made of the same pieces, of which the second drops, keeps and adds some. */
export function relatedTexts(pieces: string[], separator: string): fc.Arbitrary<[string, string]> {
  const piece = fc.constantFrom(...pieces);
  const edit = fc.tuple(piece, piece, fc.nat(9));
  return fc
    .array(edit, { maxLength: 80, size: 'max' })
    .map((edits) => [
      edits.map(([kept]) => kept).join(separator),
      edits.flatMap(([kept, other, roll]) => [[], [other], [other, kept]][roll] ?? [kept]).join(separator),
    ]);
}
