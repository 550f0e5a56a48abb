# Example alert rules for Prometheus. Every API replica reports the same queues and jobs, hence the max.
groups:
  - name: renderhall
    rules:
      - alert: RenderhallDown
        expr: absent(renderhall_dependency_up)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: No API replica can be scraped. }

      - alert: RenderhallDependencyDown
        expr: renderhall_dependency_up == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'The API cannot reach {{ $labels.dependency }}. Run renderhall doctor.' }

      - alert: RenderhallNoWorkers
        expr: max(renderhall_workers{state="active"}) == 0 and sum(renderhall_jobs) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: 'Jobs are waiting, and no worker is taking steps.' }

      - alert: RenderhallQueueSlow
        expr: max by (queue) (renderhall_queue_oldest_wait_seconds) > 900
        for: 10m
        labels: { severity: warning }
        annotations:
          { summary: 'A step has waited over 15 minutes in {{ $labels.queue }}. Add workers, or resume the queue.' }

      - alert: RenderhallJobsFailing
        # These codes are the server's faults. The others are the callers'.
        expr: max by (code) (renderhall_failures_last_hour{code=~"INTERNAL|RENDER_FAILED|CHECK_FAILED|DISK_FULL|DATABASE_UNAVAILABLE|STORAGE_UNAVAILABLE|WORKER_LOST"}) >= 3
        labels: { severity: warning }
        annotations:
          {
            summary: '{{ $value }} jobs failed with {{ $labels.code }} in the last hour. The dashboard has the causes.',
          }

      - alert: RenderhallServerErrors
        expr: sum(rate(renderhall_http_responses_total{status="500"}[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations: { summary: The API is answering with errors. Its log has the causes. }

      - alert: RenderhallScratchLow
        expr: min by (worker) (renderhall_worker_free_bytes) < 5e9
        for: 10m
        labels: { severity: warning }
        annotations: { summary: '{{ $labels.worker }} has under 5 GB of scratch space.' }
