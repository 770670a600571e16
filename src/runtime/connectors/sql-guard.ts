// GreptimeDB, the engine of EMQX Tables, answers BEGIN READ ONLY with "OK" and then runs a write all the same.
// So a statement is judged by its words first, and PostgreSQL's read-only transaction is a second barrier.
import { EddError } from '../../core/errors.ts';

const MAX_LENGTH = 100_000;
const TOKEN = /--[^\n\r]*|\/\*.*?(?:\*\/|$)|'[^']*'|"[^"]*"|[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*|./gs;
/** Servers differ on where a text that has these ends, or on which name it spells. */
const AMBIGUOUS = /^[$`\0]$|\\['"]$/;

const READS = ['select', 'with', 'values', 'table', 'show', 'describe', 'desc', 'tql'];
const WRITES = ['insert', 'update', 'delete', 'merge'];
const EXPLAIN_WORDS =
  /^(explain|analy[sz]e|verbose|costs|settings|buffers|wal|timing|summary|format|text|json|xml|yaml|true|false|on|off|[(),])$/;

/** Functions whose effect no transaction holds back, and those that run SQL which is hidden in a string. */
const UNSAFE_FUNCTION = new RegExp(
  `^(${[
    'pg_(terminate|cancel|reload|rotate|switch|create|drop|copy|logical|backup|import|restore|clear|sync)_\\w+',
    'pg_(read|ls|file|log|wal_replay|replication_origin|truncate)_\\w+',
    'pg_(promote|prewarm|start_backup|stop_backup|replication_slot_advance|stat_file|stat_\\w*reset\\w*)',
    'lo_(import|export|unlink|put|creat|create|from_bytea|truncate|truncate64)|lowrite',
    'brin_(de)?summarize_\\w+|gin_clean_pending_list|heap_force_\\w+',
    'set_config|dblink\\w*|query_to_xml\\w*|ts_stat|ts_rewrite|crosstab\\d?|connectby|xpath_table',
    '(flush|compact|migrate)_(table|region|flow)',
  ].join('|')})$`,
);

function refusal(reason: string, hint?: string): EddError {
  return new EddError('SQL_REFUSED', `The statement was not run: ${reason}.`, { hint });
}

/** The statement as it is to be sent, without comments or a last semicolon. It throws on one that may not run. */
export function guardedSql(sql: string, allowWrites: boolean): string {
  if (sql.length > MAX_LENGTH) throw refusal(`it is over ${MAX_LENGTH} characters long`);
  const tokens = (sql.match(TOKEN) ?? []).map((token) => (/^(--|\/\*)/.test(token) ? ' ' : token));
  while (/^[;\s]$/.test(tokens.at(-1) ?? '')) tokens.pop();
  const words = tokens.filter((token) => !/^\s$/.test(token)).map((token) => token.toLowerCase());

  if (words.includes("'") || words.includes('"')) throw refusal('a quote is never closed');
  if (words.some((word, at) => AMBIGUOUS.test(word) || (word === 'u' && words[at + 1] === '&'))) {
    throw refusal(
      'it has $, `, U& or a backslash before a quote',
      `Write 'text' and "name", and double a quote that is inside one.`,
    );
  }
  if (words.includes(';')) throw refusal('there is more than one', 'Send one statement in each call.');

  const verbs = allowWrites ? [...READS, ...WRITES] : READS;
  const verb = words.find((word) => (words[0] === 'explain' ? !EXPLAIN_WORDS.test(word) : word !== '('));
  if (!verb) throw refusal('it is empty');
  const write = !allowWrites && words.find((word) => word === 'into' || WRITES.includes(word));
  if (write) {
    const hint = verbs.includes(verb)
      ? 'If that is the name of a column, put it in double quotes.'
      : undefined;
    throw refusal(`this tool is read-only, and it has ${write.toUpperCase()}`, hint);
  }
  if (!verbs.includes(verb)) {
    const hint = `Start with one of ${[...verbs, 'explain'].join(', ').toUpperCase()}.`;
    throw refusal(`${verb.slice(0, 40).toUpperCase()} is not allowed`, hint);
  }
  if (words.some((word, at) => word === 'into' && !WRITES.includes(words[at - 1] ?? '')))
    throw refusal('SELECT INTO would create a table');
  const unsafe = words.map((word) => word.replaceAll('"', '')).find((name) => UNSAFE_FUNCTION.test(name));
  if (unsafe) throw refusal(`${unsafe} reaches beyond the rows of the tables`);
  return tokens.join('').trim();
}
