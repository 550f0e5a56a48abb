import { useState } from 'preact/hooks';
import { Action } from './action.js';

/** Browsers offer the clipboard only on https and on loopback. */
export function CopyButton({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  if (!isSecureContext) return null;
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  }
  return (
    <Action small run={copy}>
      {isCopied ? 'Copied' : 'Copy'}
    </Action>
  );
}
