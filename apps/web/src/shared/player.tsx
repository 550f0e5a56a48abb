import { useRef, useState } from 'preact/hooks';
import type { Output } from '../../../api/src/admin/wire.js';
import { Notice } from './status.js';
import { Waveform } from './waveform.js';

type Props = { output: Output; url: string };

/** Shows a video, a sound or a picture, and nothing for any other file. */
export function Player({ output, url }: Props) {
  const [hasFailed, setFailed] = useState(false);
  const { name, mimeType, width, height } = output;
  const onError = () => setFailed(true);
  const shape = { aspectRatio: `${width ?? 16} / ${height ?? 9}` };

  if (hasFailed) return <Notice tone="wait">This browser cannot play {name}. Download it instead.</Notice>;
  if (mimeType.startsWith('image/')) return <img class="screen" src={url} alt={name} style={shape} onError={onError} />;
  if (output.kind === 'audio') return <Sound output={output} url={url} onError={onError} />;
  if (output.kind !== 'video') return null;
  return (
    <video
      class="screen"
      src={url}
      aria-label={name}
      style={shape}
      controls
      playsInline
      preload="metadata"
      onError={onError}
      // Given ProRes, a browser plays the sound alone. A stream's size may come after its metadata.
      onLoadedMetadata={({ currentTarget }) => setFailed(currentTarget.videoWidth === 0 && !url.endsWith('.m3u8'))}
    />
  );
}

function Sound({ output, url, onError }: Props & { onError: () => void }) {
  const audio = useRef<HTMLAudioElement>(null);
  const [played, setPlayed] = useState(0);
  const seconds = output.duration ?? 0;
  const seek = (share: number) => (audio.current!.currentTime = share * seconds);
  return (
    <div class="sound stack">
      <Waveform output={output} url={url} played={played} onSeek={seek} />
      <audio
        ref={audio}
        src={url}
        aria-label={output.name}
        controls
        preload="metadata"
        onError={onError}
        onTimeUpdate={({ currentTarget }) => setPlayed(currentTarget.currentTime / seconds)}
      />
    </div>
  );
}
