// First, so that the token has left the address before the router reads it.
import './token.ts';
import { render } from 'preact';
import { App } from './app.tsx';

render(<App />, document.getElementById('app') as HTMLElement);
