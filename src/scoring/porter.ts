// Porter's stemmer with NLTK's departures from the paper, which ROUGE scores in Python depend on.

const IRREGULAR = new Map([
  ...['news', 'inning', 'outing', 'canning', 'howe', 'proceed', 'exceed', 'succeed'].map(
    (word): [string, string] => [word, word],
  ),
  ['skies', 'sky'],
  ['dying', 'die'],
  ['lying', 'lie'],
  ['tying', 'tie'],
  ['innings', 'inning'],
  ['outings', 'outing'],
  ['cannings', 'canning'],
]);

const DERIVATIONS: Record<string, string> = {
  ational: 'ate',
  tional: 'tion',
  enci: 'ence',
  anci: 'ance',
  izer: 'ize',
  bli: 'ble',
  alli: 'al',
  entli: 'ent',
  eli: 'e',
  ousli: 'ous',
  ization: 'ize',
  ation: 'ate',
  ator: 'ate',
  alism: 'al',
  iveness: 'ive',
  fulness: 'ful',
  ousness: 'ous',
  aliti: 'al',
  iviti: 'ive',
  biliti: 'ble',
  fulli: 'ful',
};

const QUALITIES: Record<string, string> = {
  icate: 'ic',
  ative: '',
  alize: 'al',
  iciti: 'ic',
  ical: 'ic',
  ful: '',
  ness: '',
};

const RESIDUE = /(?:al|[ae]nce|er|ic|[ai]ble|ant|e?ment|ent|(?<=[st])ion|ou|ism|ate|iti|ous|ive|ize)$/;

/** A word as consonants and vowels: "toy" is "cvc", and "syzygy" is "cvcvcv". */
function shape(word: string): string {
  let letters = '';
  let consonant = false;
  for (const letter of word) {
    consonant = letter === 'y' ? !consonant : !'aeiou'.includes(letter);
    letters += consonant ? 'c' : 'v';
  }
  return letters;
}

/** Porter's m, roughly the number of syllables. */
function measure(stem: string): number {
  return shape(stem).split('vc').length - 1;
}

function isShortSyllable(stem: string): boolean {
  const letters = shape(stem);
  return letters === 'vc' || (measure(stem) === 1 && letters.endsWith('cvc') && !/[wxy]$/.test(stem));
}

/** A step that replaces a word's longest listed suffix, if a syllable is left. */
function suffixStep(replacements: Record<string, string>): (word: string) => string {
  const suffixes = new RegExp(`(?:${Object.keys(replacements).join('|')})$`);
  return (word) => {
    const found = suffixes.exec(word);
    if (!found) return word;
    const stem = word.slice(0, found.index);
    return measure(stem) > 0 ? stem + replacements[found[0]] : word;
  };
}

function dropPlural(word: string): string {
  if (!word.endsWith('s') || word.endsWith('ss')) return word;
  return word.slice(0, word.endsWith('sses') || (word.endsWith('ies') && word.length > 4) ? -2 : -1);
}

function dropTense(word: string): string {
  if (word.endsWith('ied')) return word.slice(0, word.length === 4 ? -1 : -2);
  if (word.endsWith('eed')) return measure(word.slice(0, -3)) > 0 ? word.slice(0, -1) : word;
  const stem = word.replace(/(?:ed|ing)$/, '');
  if (stem === word || !shape(stem).includes('v')) return word;
  if (/(?:at|bl|iz)$/.test(stem)) return `${stem}e`;
  if (stem.at(-1) === stem.at(-2) && shape(stem).endsWith('c')) {
    return /[lsz]$/.test(stem) ? stem : stem.slice(0, -1);
  }
  return isShortSyllable(stem) ? `${stem}e` : stem;
}

function turnY(word: string): string {
  return word.length > 2 && word.endsWith('y') && shape(word).at(-2) === 'c' ? `${word.slice(0, -1)}i` : word;
}

const replaceDerivation = suffixStep(DERIVATIONS);

function dropDerivation(word: string): string {
  if (word.endsWith('logi')) return measure(word.slice(0, -3)) > 0 ? word.slice(0, -1) : word;
  const replaced = replaceDerivation(word);
  return word.endsWith('alli') ? replaceDerivation(replaced) : replaced;
}

function dropResidue(word: string): string {
  const stem = word.replace(RESIDUE, '');
  return stem !== word && measure(stem) > 1 ? stem : word;
}

function dropE(word: string): string {
  if (!word.endsWith('e')) return word;
  const stem = word.slice(0, -1);
  return measure(stem) > 0 && !isShortSyllable(stem) ? stem : word;
}

function dropL(word: string): string {
  return word.endsWith('ll') && measure(word) > 1 ? word.slice(0, -1) : word;
}

const STEPS = [
  dropPlural,
  dropTense,
  turnY,
  dropDerivation,
  suffixStep(QUALITIES),
  dropResidue,
  dropE,
  dropL,
];

/** The stem of a lower-case ASCII word of four letters or more. */
export function porterStem(word: string): string {
  return IRREGULAR.get(word) ?? STEPS.reduce((stem, step) => step(stem), word);
}
