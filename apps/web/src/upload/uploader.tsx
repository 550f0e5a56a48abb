import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { formatBytes } from '../shared/format.js';
import { Problem, type Tone } from '../shared/status.js';
import type { Link } from './link.js';
import { Picker } from './picker.js';
import { Transfer, type Phase, type Standing } from './transfer.js';
import './uploader.css';

const PHASES: Record<Phase, [heading: string, note: string, tone?: Tone]> = {
  loading: ['Send a file', ''],
  choosing: ['Send a file', 'Video, audio, an image, subtitles or a font, for your assistant to work with.'],
  resuming: ['Carry on sending', 'Choose the same file again, and only the rest is sent.'],
  sending: ['Sending…', 'Keep this page open until it is done.'],
  waiting: ['Connection lost', 'Sending carries on by itself when the connection is back.', 'wait'],
  checking: ['Checking the file…', 'All of it has arrived.'],
  done: ['File received', 'Your assistant can use it now.', 'good'],
  failed: ['This file cannot be used', 'Ask your assistant for a new link to send another.', 'bad'],
  expired: ['This link has expired', 'Ask your assistant for a new one.'],
};

type Props = {
  link: Link;
  onDone?: () => void;
  /** What to offer while the server is out of reach. */
  whileWaiting?: ComponentChildren;
};

export function Uploader({ link, onDone, whileWaiting }: Props) {
  const [{ phase, file, problem }, show] = useState<Standing>({ phase: 'loading' });
  const transfer = useMemo(() => new Transfer(link, show), [link.pageUrl]);
  useEffect(() => void transfer.refresh(), [transfer]);
  useEffect(() => {
    if (phase === 'done') onDone?.();
  }, [phase]);

  const [heading, note, tone = 'accent'] = PHASES[phase];
  return (
    <div class={`uploader ${tone}`}>
      <div aria-live="polite">
        <h1>{heading}</h1>
        <p class="muted">{note}</p>
      </div>
      {file && <Sent {...file} />}
      <Problem message={problem} />
      {phase === 'waiting' && whileWaiting}
      <Picker isOpen={phase === 'choosing' || phase === 'resuming'} onFile={(picked) => void transfer.upload(picked)} />
    </div>
  );
}

function Sent({ name, size, bytes, pace }: NonNullable<Standing['file']>) {
  return (
    <section class="sent">
      <strong>{name}</strong>
      <progress max={size} value={bytes} aria-label={name} />
      <small class="spread muted">
        <span>{bytes < size ? `${formatBytes(bytes)} of ${formatBytes(size)}` : formatBytes(size)}</span>
        <span>{pace}</span>
      </small>
    </section>
  );
}
