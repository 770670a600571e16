import type { VNode } from 'preact';
import { refused } from './api.ts';
import { Body, Failure, View } from './parts.tsx';
import { token, tokenIn } from './token.ts';

const REFUSAL = {
  code: 'UNAUTHORIZED',
  message: 'The server does not accept that token.',
  hint: 'It makes a new one each time it starts, unless EDD_TOKEN is set.',
};

export function SignIn(): VNode {
  return (
    <View title="Sign in" note="Open the link that edd serve printed, or paste it here.">
      <Body label="Sign in">
        <form
          class="form card padded narrow"
          onSubmit={(event) => {
            event.preventDefault();
            const typed = String(new FormData(event.currentTarget).get('token')).trim();
            token.value = tokenIn(typed) ?? typed;
          }}
        >
          <Failure of={refused.value ? REFUSAL : undefined} />
          <label class="field">
            <span class="label">Link or token</span>
            <input name="token" type="password" autocomplete="off" pattern="[ -~]+" required />
          </label>
          <div class="actions">
            <button type="submit" class="primary">
              Sign in
            </button>
          </div>
        </form>
      </Body>
    </View>
  );
}
