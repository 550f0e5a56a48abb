import type { ComponentChildren, InputHTMLAttributes } from 'preact';
import { useId, useState } from 'preact/hooks';
import { Problem, type Tone } from '../../shared/status.js';

type FormProps = {
  submit: string;
  tone?: Tone;
  run: (values: Record<string, string>) => Promise<unknown>;
  onCancel?: () => void;
  children: ComponentChildren;
};

export function Form({ submit, tone = 'accent', run, onCancel, children }: FormProps) {
  const [{ isBusy, problem }, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    if (isBusy) return;
    setState({ isBusy: true });
    const values = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
    run(values).then(
      () => setState({}),
      ({ message }: Error) => setState({ problem: message }),
    );
  }
  return (
    <form class="form" onSubmit={onSubmit}>
      {children}
      <Problem message={problem} />
      <footer>
        {onCancel && (
          <button class="button" type="button" onClick={onCancel}>
            Go back
          </button>
        )}
        <button class={`button primary ${tone}`} aria-disabled={isBusy}>
          {submit}
        </button>
      </footer>
    </form>
  );
}

export function Field({
  label,
  hint,
  ...input
}: { label: string; hint?: string } & InputHTMLAttributes<HTMLInputElement>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && (
        <small id={`${id}-hint`} class="muted">
          {hint}
        </small>
      )}
    </div>
  );
}
