import type { AccountDetail } from '../../../../api/src/admin/wire.js';
import { ask, useLive } from '../api.js';
import { Prompt } from '../parts/action.js';
import { Field } from '../parts/form.js';
import { Back, Card, Staleness, useTitle } from '../parts/page.js';
import { Keys } from './keys.js';
import { Meter, metersOf } from './meters.js';
import { WebhookSecret } from './secret.js';

const GB = 1e9;

export function AccountPage({ id }: { id: string }) {
  const live = useLive<AccountDetail>(`accounts/${id}`, () => 5000);
  const account = live.data;
  useTitle(account?.name);
  return (
    <>
      <Back to="#/accounts">Accounts</Back>
      <Staleness live={live} />
      {account && (
        <>
          <div class="heading">
            <h1>{account.name}</h1>
            <div class="actions">
              <WebhookSecret id={id} />
              <a class="button" href={`#/jobs?account=${account.id}`}>
                Its jobs
              </a>
            </div>
          </div>
          <Card title="Use and limits" aside={<EditLimits {...account} />}>
            <dl class="limits">
              {metersOf(account).map((meter) => (
                <div>
                  <dt class="muted">{meter.name}</dt>
                  <dd>
                    <Meter {...meter} />
                  </dd>
                </div>
              ))}
              <div>
                <dt class="muted">Requests a minute</dt>
                <dd>
                  {account.limits.maxRequestsPerMinute === null
                    ? 'No limit'
                    : `Up to ${account.limits.maxRequestsPerMinute.toLocaleString()}`}
                </dd>
              </div>
            </dl>
          </Card>
          <Keys {...account} />
          <small class="muted">
            Its id is <code>{account.id}</code>.
          </small>
        </>
      )}
    </>
  );
}

function EditLimits({ id, ownLimits: own }: AccountDetail) {
  const save = ({ gigabytes, jobs, requests, cap }: Record<string, string>) =>
    ask('PATCH', `accounts/${id}`, {
      maxStoredBytes: gigabytes ? Math.round(Number(gigabytes) * GB) : null,
      maxWaitingJobs: jobs ? Number(jobs) : null,
      maxRequestsPerMinute: requests ? Number(requests) : null,
      monthlyCapUsd: Number(cap),
    });
  const limit = { type: 'number', min: 0, placeholder: 'The server’s setting' } as const;
  const body = (
    <>
      <Field
        {...limit}
        label="Stored, in GB"
        name="gigabytes"
        step="any"
        defaultValue={`${own.maxStoredBytes === null ? '' : own.maxStoredBytes / GB}`}
      />
      <Field {...limit} label="Unfinished jobs" name="jobs" defaultValue={`${own.maxWaitingJobs ?? ''}`} />
      <Field {...limit} label="Requests a minute" name="requests" defaultValue={`${own.maxRequestsPerMinute ?? ''}`} />
      <Field
        {...limit}
        label="Monthly cap, in US dollars"
        name="cap"
        step="any"
        placeholder="0"
        defaultValue={`${own.monthlyCapUsd}`}
        hint="At 0, it can use no paid voice or model."
      />
    </>
  );
  return (
    <Prompt small title="Limits" body={body} submit="Save the limits" run={save}>
      Edit limits
    </Prompt>
  );
}
