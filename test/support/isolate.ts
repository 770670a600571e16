// A developer's own keys and endpoints must never be used by a test.
for (const name of Object.keys(process.env)) {
  if (/^(GOOGLE_|GEMINI_|ANTHROPIC_|OPENAI_|EDD_(?!TEST_)|GITHUB_|FORCE_COLOR)/.test(name))
    delete process.env[name];
}
process.env.NO_COLOR = '1';
