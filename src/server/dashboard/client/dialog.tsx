import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from './hooks.ts';
import { Failure } from './parts.tsx';

interface DialogProps {
  /** On the button that opens it. */
  label: string;
  title: string;
  /** On the button that goes ahead. */
  confirm: string;
  /** The change destroys something. */
  danger?: boolean;
  disabled?: boolean;
  /** The dialog closes when this resolves, and shows why if it rejects. */
  onConfirm(form: FormData): Promise<unknown>;
  children: ComponentChildren;
}

function Dialog({
  title,
  confirm,
  danger,
  onConfirm,
  onClose,
  children,
}: DialogProps & { onClose(): void }): VNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const action = useAction((_, form: FormData) => onConfirm(form).then(() => dialog.current?.close()));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={id} onClose={onClose}>
      <form
        class="form"
        onSubmit={(event) => {
          event.preventDefault();
          action.start(new FormData(event.currentTarget));
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        <Failure of={action.failure} />
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class={danger ? 'primary danger' : 'primary'} aria-busy={action.busy}>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that asks first, in a modal form. */
export function DialogButton(props: DialogProps): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        class={props.danger ? 'danger' : undefined}
        disabled={props.disabled}
        onClick={() => setOpen(true)}
      >
        {props.label}
      </button>
      {open && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
