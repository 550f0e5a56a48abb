import { formatBytes } from './figures.js';

const PHASES = {
  choosing: ['Send a file', 'Video, audio, an image, subtitles or a font, for your assistant to work with.'],
  resuming: ['Carry on sending', 'Choose the same file again, and only the rest is sent.'],
  sending: ['Sending…', 'Keep this page open until it is done.'],
  waiting: ['Connection lost', 'Sending carries on by itself when the connection is back.'],
  checking: ['Checking the file…', 'All of it has arrived. You can close this page.'],
  done: ['File received', 'You can close this page and go back to your assistant.'],
  failed: ['This file cannot be used', 'Ask your assistant for a new link to send another.'],
  expired: ['This link has expired', 'Ask your assistant for a new one.'],
} as const;
export type Phase = keyof typeof PHASES;

const find = <Kind extends HTMLElement>(selector: string) => document.querySelector<Kind>(selector)!;

/** Leaves unchanged text alone, which a screen reader would otherwise read out again. */
function write(selector: string, text: string): void {
  if (find(selector).textContent !== text) find(selector).textContent = text;
}

export function show(phase: Phase, problem = ''): void {
  const [heading, note] = PHASES[phase];
  find('main').dataset['phase'] = phase;
  write('h1', heading);
  write('#note', note);
  write('#problem', problem);
  find('#problem').hidden = !problem;
  find('#picker').hidden = phase !== 'choosing' && phase !== 'resuming';
  if (phase === 'choosing' || phase === 'expired') find('#transfer').hidden = true;
  if (phase !== 'sending') write('#pace', '');
}

export function showProgress(name: string, bytes: number, size: number, pace = ''): void {
  find('#transfer').hidden = false;
  Object.assign(find('progress'), { max: size, value: bytes });
  write('#name', name);
  write('#amount', bytes < size ? `${formatBytes(bytes)} of ${formatBytes(size)}` : formatBytes(size));
  write('#pace', pace);
}

/** A file may be picked, or dropped anywhere on the page, but only while the picker shows. */
export function onFile(take: (file: File) => void): void {
  const input = find<HTMLInputElement>('input');
  const offer = (file?: File) => file && !find('#picker').hidden && take(file);
  input.addEventListener('change', () => {
    offer(input.files?.[0]);
    // Picking the same file again would otherwise not count as a change.
    input.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') offer(event.dataTransfer?.files[0]);
    });
  }
}
