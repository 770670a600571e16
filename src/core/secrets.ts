const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)$/i;
const SECRET_FILE =
  /^(\.env(\..*)?|.*\.env|\.envrc|\.npmrc|\.netrc|\.pypirc|\.pgpass|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|.*\.(pem|key|p12|pfx|jks|keystore)|(credentials|secrets?|client_secret.*|service[-_]account.*)\.(json|ya?ml|toml)|credentials)$/i;
const SECRET_TEMPLATE = /\.(example|sample|template)$/i;

/** Shorter values, such as the "ollama" that local servers take as a key, are ordinary words. */
const MIN_SECRET_LENGTH = 8;

const SECRET_SHAPES: Record<string, RegExp> = {
  'Google API key': /\bAIza[\w-]{35}/g,
  'Anthropic or OpenAI key': /\bsk-(?:ant-|proj-)[\w-]{20,}|\bsk-[A-Za-z0-9]{32,}/g,
  'GitHub token': /\bgh[pousr]_[A-Za-z0-9]{36,}|\bgithub_pat_\w{40,}/g,
  'AWS access key': /\b(?:AKIA|ASIA)(?![A-Z0-9]*EXAMPLE)[A-Z0-9]{16}\b/g,
  'Slack token': /\bxox[abprs]-\d[\w-]{10,}/g,
  'private key':
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w+/=\s]|\\n){40,}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g,
};

/** Each secret, and how JSON spells it. */
const known = new Map<string, string>();

export function isSecretName(variable: string): boolean {
  return SECRET_NAME.test(variable);
}

/** Whether a file of this name usually holds credentials. */
export function isSecretFile(name: string): boolean {
  return SECRET_FILE.test(name) && !SECRET_TEMPLATE.test(name);
}

export function rememberSecret(value: string | undefined): void {
  if (value && value.length >= MIN_SECRET_LENGTH) known.set(value, JSON.stringify(value).slice(1, -1));
}

export function rememberSecrets(env: Readonly<Record<string, string | undefined>>): void {
  for (const [name, value] of Object.entries(env)) if (isSecretName(name)) rememberSecret(value);
}

/** Hides the keys that this process was given. Applied to all that edd prints or stores. */
export function redact(text: string): string {
  let hidden = text;
  for (const secret of known.keys()) hidden = hidden.replaceAll(secret, '[redacted]');
  return hidden;
}

export function jsonHoldsSecret(json: string): boolean {
  for (const spelling of known.values()) if (json.includes(spelling)) return true;
  return false;
}

/** Text shaped like anyone's credential. */
export function findSecrets(text: string): { kind: string; value: string; index: number }[] {
  return Object.entries(SECRET_SHAPES).flatMap(([kind, shape]) =>
    [...text.matchAll(shape)].map((match) => ({ kind, value: match[0], index: match.index })),
  );
}
