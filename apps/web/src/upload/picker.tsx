import { useLayoutEffect, useState } from 'preact/hooks';
import { Icon } from '../shared/icon.js';

/** A file may be picked, or dropped anywhere. While closed it still swallows a drop, which would replace the page. */
export function Picker({ isOpen, onFile }: { isOpen: boolean; onFile: (file: File) => void }) {
  const [isDragging, setDragging] = useState(false);
  const offer = (file?: File) => file && isOpen && onFile(file);

  useLayoutEffect(() => {
    const gone = new AbortController();
    function onDrag(event: DragEvent) {
      event.preventDefault();
      setDragging(event.type === 'dragover');
      if (event.type === 'drop') offer(event.dataTransfer?.files[0]);
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: gone.signal });
    return () => gone.abort();
  }, [isOpen]);

  if (!isOpen) return null;
  return (
    <label id="picker" class={isDragging ? 'dragging' : undefined}>
      <input class="unseen" type="file" onChange={({ currentTarget }) => offer(currentTarget.files?.[0])} />
      <span class="button primary">
        <Icon name="upload" />
        Choose a file
      </span>
      <span class="hint muted">or drop it here</span>
    </label>
  );
}
