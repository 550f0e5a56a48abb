import '../shared/theme.css';
import { render } from 'preact';
import { dotted, formatSeconds, formatUsd } from '../shared/format.js';
import { Problem, Warnings } from '../shared/status.js';
import type { Job } from '../../../api/src/admin/wire.js';
import { Icon } from '../shared/icon.js';
import type { Link } from '../upload/link.js';
import { Uploader } from '../upload/uploader.js';
import { connect, host, textOf, type ToolResult } from './host.js';
import { JobCard } from './job-card.js';
import './chat.css';

type Upload = Link & { assetId: string };
type DryRun = Pick<Job, 'warnings'> & { duration: number | null; estimate: { costUsd: number | null } };

function Result({ result }: { result: ToolResult }) {
  const fields: object = result.structuredContent ?? {};
  if ('jobId' in fields) return <JobCard first={fields as Job} />;
  if ('pageUrl' in fields) return <DropZone upload={fields as Upload} />;
  if ('estimate' in fields) return <Estimate {...(fields as DryRun)} />;
  return result.isError ? <Problem message={textOf(result)} /> : <p>{textOf(result)}</p>;
}

function DropZone({ upload }: { upload: Upload }) {
  function tellModel() {
    if (!host.getHostCapabilities()?.updateModelContext) return;
    const text = `The user has sent the file. Asset ${upload.assetId} is ready.`;
    void host.updateModelContext({ content: [{ type: 'text', text }] });
  }
  // A host may bar its frames from this server, as browsers do for a private address.
  const openPage = (
    <button class="button" onClick={() => void host.openLink({ url: upload.pageUrl })}>
      Open the upload page
    </button>
  );
  return <Uploader link={upload} onDone={tellModel} whileWaiting={openPage} />;
}

function Estimate({ duration, estimate: { costUsd }, warnings }: DryRun) {
  return (
    <div class="stack">
      <p>
        {dotted(
          'Checked, and nothing made',
          duration && `${formatSeconds(duration)} long`,
          costUsd && `about ${formatUsd(costUsd)}`,
        )}
      </p>
      <Warnings warnings={warnings} />
    </div>
  );
}

host.addEventListener('toolresult', (result) => render(<Result result={result} />, document.body));
host.addEventListener('toolcancelled', () => render(<p class="muted">The call was cancelled.</p>, document.body));
render(
  <p class="row muted" role="status">
    <Icon name="spinner" />
    Working…
  </p>,
  document.body,
);
void connect();
