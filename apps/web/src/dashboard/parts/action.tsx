import type { ComponentChildren, ComponentProps } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Problem } from '../../shared/status.js';
import { Form } from './form.js';

type Button = { small?: boolean; primary?: boolean; label?: string; children: ComponentChildren };

const classOf = ({ small, primary }: Button) =>
  ['button', small && 'small', primary && 'primary'].filter(Boolean).join(' ');

/** A button for something that is harmless or can be undone. */
export function Action({ run, ...button }: Button & { run: () => Promise<unknown> }) {
  const [{ isBusy, problem }, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  function onClick() {
    if (isBusy) return;
    setState({ isBusy: true });
    run().then(
      () => setState({}),
      ({ message }: Error) => setState({ problem: message }),
    );
  }
  return (
    <>
      <button class={classOf(button)} aria-label={button.label} aria-disabled={isBusy} onClick={onClick}>
        {button.children}
      </button>
      {problem && (
        <Dialog title="That did not work" onClose={() => setState({})}>
          <Problem message={problem} />
          <CloseButton>Close</CloseButton>
        </Dialog>
      )}
    </>
  );
}

type Question = Omit<ComponentProps<typeof Form>, 'children' | 'onCancel'> & { title: string; body: ComponentChildren };

/** A button that first asks, for a yes or for the fields in `body`. */
export function Prompt({ title, body, submit, tone, run, ...button }: Button & Question) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button class={classOf(button)} aria-label={button.label} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {button.children}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          <Form submit={submit} tone={tone} run={(values) => run(values).then(close)} onCancel={close}>
            {body}
          </Form>
        </Dialog>
      )}
    </>
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    // Closing it, and not only removing it, gives the focus back to the button.
    return () => dialog.close();
  }, []);
  return (
    <dialog ref={ref} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

export const CloseButton = ({ children }: { children: string }) => (
  <form class="form" method="dialog">
    <footer>
      <button class="button primary">{children}</button>
    </footer>
  </form>
);
