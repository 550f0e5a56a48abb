import { useEffect, useState } from 'preact/hooks';
import type { Output } from '../../../api/src/admin/wire.js';
import { dotted, formatBytes, formatSeconds } from './format.js';
import { Icon } from './icon.js';
import { Player } from './player.js';
import { Problem } from './status.js';
import './outputs.css';

type Props = {
  outputs: Output[];
  /** Gives a link that works now, which the one in an old result may not. */
  linkTo: (output: Output) => Promise<string>;
  save: (url: string) => unknown;
};

/** A job's files, with the chosen one in a player. */
export function Outputs({ outputs, linkTo, save }: Props) {
  const [position, choose] = useState(0);
  const [shown, setShown] = useState<{ output: Output; url: string }>();
  const [problem, setProblem] = useState<string>();
  const output = outputs[position];
  const complain = (error: Error) => setProblem(error.message);

  useEffect(() => {
    let isChosen = true;
    setProblem(undefined);
    if (output) linkTo(output).then((url) => isChosen && setShown({ output, url }), complain);
    return () => void (isChosen = false);
  }, [output?.assetId]);

  return (
    <div class="stack">
      {problem ? <Problem message={problem} /> : shown && <Player key={shown.url} {...shown} />}
      <ul class="files">
        {outputs.map((each, index) => (
          <li>
            <button class="file" aria-pressed={index === position} onClick={() => choose(index)}>
              <strong class="clip">{each.name}</strong>
              <small class="muted">{describe(each)}</small>
            </button>
            <button
              class="button small"
              aria-label={`Download ${each.name}`}
              onClick={() => void linkTo(each).then(asDownload).then(save).catch(complain)}
            >
              <Icon name="download" />
              Download
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** A link plays, and a stream's is only its playlist. Its ticket also gives the whole file, to be saved. */
const asDownload = (link: string) => link.replace(/media\/([^/]+)\/[^/]+$/, 'mcp/downloads/$1');

function describe({ width, height, duration, loudness, size }: Output): string {
  return dotted(
    width && `${width}×${height}`,
    duration && formatSeconds(duration),
    loudness && `${loudness} LUFS`,
    formatBytes(size),
  );
}
