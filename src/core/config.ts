import * as z from 'zod';

const positive = z.number().positive();
const count = z.int().positive();

/** `edd.config.json`. A flag of the same name wins over each setting. */
export const ConfigFile = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).optional(),
  model: z.string().min(1).optional().describe('The model id. EDD_MODEL and --model win over it.'),
  judge: z.string().min(1).optional().describe('The model that judges. By default, the model under test.'),
  trials: count.max(100).optional().describe('Trials of each trigger query.'),
  timeout: positive.optional().describe("Seconds that a skill's code may run for one call."),
  concurrency: count.max(1000).optional().describe('Model requests in flight.'),
  rpm: positive.optional().describe('Model requests a minute, at most.'),
  max_cost: positive.optional().describe('US dollars that one command may spend.'),
  max_requests: count.optional().describe('Model requests that one command may make.'),
  cache_dir: z.string().min(1).optional().describe('A folder of model replies that never expire.'),
  listing_budget: count.optional().describe("Characters of a client's skill listing, for edd lint."),
  tokenizer: z.string().min(1).optional().describe('A Hugging Face id or a folder, for ROUGE.'),
  retention_days: positive.optional().describe("Days for which edd serve keeps an agent's runs."),
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: z.number().nonnegative(),
        output: z.number().nonnegative(),
        cached_input: z.number().nonnegative().optional(),
      }),
    )
    .optional()
    .describe('US dollars per million tokens, by model id.'),
  connectors: z
    .record(
      z.string(),
      z.strictObject({
        url: z.string().min(1),
        ca: z.string().optional().describe('A PEM file of certificates to trust.'),
        cert: z.string().optional().describe('A PEM file with the client certificate.'),
        key: z.string().optional().describe("A PEM file with the client certificate's key."),
      }),
    )
    .optional()
    .describe('MQTT brokers and PostgreSQL databases, by name.'),
});

export type Config = z.output<typeof ConfigFile>;
