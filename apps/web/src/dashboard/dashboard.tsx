import { useEffect, useRef, useState } from 'preact/hooks';
import { Brand } from '../shared/brand.js';
import { AccountPage } from './accounts/account-page.js';
import { AccountsPage } from './accounts/accounts-page.js';
import { ask, events, type ApiError } from './api.js';
import { JobPage } from './job/job-page.js';
import { JobsPage } from './jobs/jobs-page.js';
import { OverviewPage } from './overview/overview-page.js';
import { Action } from './parts/action.js';
import { useRoute, type Route } from './route.js';
import { SignIn } from './sign-in.js';
import './dashboard.css';
import './parts/controls.css';
import './parts/charts.css';

const SECTIONS = { '': 'Overview', jobs: 'Jobs', accounts: 'Accounts' };

export function Dashboard() {
  const [isSignedIn, setSignedIn] = useState<boolean>();
  useEffect(() => {
    events.addEventListener('signed-out', () => setSignedIn(false));
    // If the server is in trouble the pages are shown anyway, since they say what is down.
    ask('GET', 'session').then(
      () => setSignedIn(true),
      ({ status }: ApiError) => setSignedIn(status !== 401),
    );
  }, []);
  if (isSignedIn === undefined) return null;
  return isSignedIn ? (
    <Shell onSignedOut={() => setSignedIn(false)} />
  ) : (
    <SignIn onSignedIn={() => setSignedIn(true)} />
  );
}

function Shell({ onSignedOut }: { onSignedOut: () => void }) {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const place = `${route.section}/${route.id}`;
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <header class="top">
        <div>
          <Brand />
          <nav aria-label="Sections">
            {Object.entries(SECTIONS).map(([section, name]) => (
              <a href={`#/${section}`} aria-current={section === route.section ? 'page' : undefined}>
                {name}
              </a>
            ))}
            <a href="admin/queues">Bull Board</a>
          </nav>
          <Action small run={() => ask('DELETE', 'session').then(onSignedOut)}>
            Sign out
          </Action>
        </div>
      </header>
      <main class="page" ref={main} tabIndex={-1}>
        <Section key={place} {...route} />
      </main>
    </>
  );
}

function Section({ section, id, query }: Route) {
  if (section === 'jobs') return id ? <JobPage id={id} /> : <JobsPage query={query} />;
  if (section === 'accounts') return id ? <AccountPage id={id} /> : <AccountsPage query={query} />;
  return <OverviewPage query={query} />;
}
