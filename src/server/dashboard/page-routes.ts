import { Hono } from 'hono';
import { readText } from '../../core/files.ts';
import { packagePath } from '../../core/package.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#4646d2"/><path d="M4.5 8.3l2.4 2.4 4.6-5" fill="none" stroke="#fff" stroke-width="2"/></svg>`;

const PAGE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>edd</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<link rel="stylesheet" href="/dashboard.css">
<script defer src="/dashboard.js"></script>
</head>
<body>
<noscript>The dashboard needs JavaScript.</noscript>
<div id="app"></div>
</body>
</html>
`;

function send(text: string, type: string): Response {
  const headers = {
    'content-type': `${type}; charset=utf-8`,
    'content-security-policy': POLICY,
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'same-origin',
    'cache-control': 'no-cache',
  };
  return new Response(text, { headers });
}

const built = (file: string): string => readText(packagePath('dist', 'web', file));

/** The same for every project, so they need no token. */
export function pageRoutes(): Hono {
  return new Hono()
    .get('/', () => send(PAGE, 'text/html'))
    .get('/dashboard.js', () => send(built('dashboard.js'), 'text/javascript'))
    .get('/dashboard.css', () => send(built('dashboard.css'), 'text/css'));
}
