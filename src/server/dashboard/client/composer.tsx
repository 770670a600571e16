import type { ComponentChildren, VNode } from 'preact';

/** Enter sends, Shift+Enter starts a line, and the Enter that accepts an input method's candidate does neither. */
function sendOnEnter(event: KeyboardEvent): void {
  // Safari has ended the composition by then, and tells only by this key code.
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
}

interface ComposerProps {
  label: string;
  placeholder: string;
  button: string;
  text: string;
  onText(text: string): void;
  busy: boolean;
  onSend(): void;
  children?: ComponentChildren;
}

export function Composer({
  label,
  placeholder,
  button,
  text,
  onText,
  busy,
  onSend,
  children,
}: ComposerProps): VNode {
  return (
    <form
      class="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim() && !busy) onSend();
      }}
    >
      <textarea
        aria-label={label}
        placeholder={placeholder}
        rows={1}
        value={text}
        onInput={(event) => onText(event.currentTarget.value)}
        onKeyDown={sendOnEnter}
      />
      {children}
      <button type="submit" class="primary" aria-busy={busy}>
        {button}
      </button>
    </form>
  );
}
