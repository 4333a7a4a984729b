# Each alert has an entry in docs/runbook.md, and a test in alerts.test.yml.
groups:
  - name: sectorwire
    rules:
      - alert: SectorwireDaemonDown
        expr: up{job=~"sectorwire-.+"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} does not answer."
          runbook: docs/runbook.md#sectorwiredaemondown

      - alert: SectorwireDaemonMissing
        expr: (count(count by (daemon) (sectorwire_live)) or vector(0)) < 4
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Not all of poll, tag, rebuild and serve are running."
          runbook: docs/runbook.md#sectorwiredaemonmissing

      - alert: SectorwireDaemonStalled
        expr: sectorwire_live == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The main loop of {{ $labels.daemon }} has stalled."
          runbook: docs/runbook.md#sectorwiredaemonstalled

      - alert: SectorwireDaemonNotReady
        expr: sectorwire_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.daemon }} is alive but cannot work."
          runbook: docs/runbook.md#sectorwiredaemonnotready

      - alert: SectorwirePollingPaused
        expr: max(sectorwire_poll_paused) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Polling is paused for lack of room."
          runbook: docs/runbook.md#sectorwirepollingpaused

      - alert: SectorwireFeedsFailing
        expr: sum(sectorwire_feeds{health=~"failing|gone"}) / clamp_min(sum(sectorwire_feeds), 1) > 0.25
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Over a quarter of the feeds are failing."
          runbook: docs/runbook.md#sectorwirefeedsfailing

      - alert: SectorwireNoEvents
        expr: sum(increase(sectorwire_events_total[12h])) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "No article has been tagged for hours."
          runbook: docs/runbook.md#sectorwirenoevents

      - alert: SectorwireOutboxStuck
        expr: min_over_time(sectorwire_outbox_articles[10m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Articles wait for Kafka in the poller's outbox."
          runbook: docs/runbook.md#sectorwireoutboxstuck

      - alert: SectorwireWorkersBehind
        expr: max(sectorwire_consumer_lag_articles) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 1,000 articles wait for a worker."
          runbook: docs/runbook.md#sectorwireworkersbehind

      - alert: SectorwireDeadLetters
        expr: sum by (cause) (increase(sectorwire_dead_letters_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Articles became dead letters: {{ $labels.cause }}."
          runbook: docs/runbook.md#sectorwiredeadletters

      - alert: SectorwireTaggerRestarting
        expr: sum(increase(sectorwire_tagger_restarts_total[1h])) > 10
        labels: {severity: warning}
        annotations:
          summary: "The tagging process keeps hanging or crashing."
          runbook: docs/runbook.md#sectorwiretaggerrestarting

      - alert: SectorwireManyUnreadable
        expr: >-
          sum(increase(sectorwire_events_total{status=~"no_text|other_language"}[6h]))
          / clamp_min(sum(increase(sectorwire_events_total[6h])), 100) > 0.3
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Over 30% of articles have no text or are in another language."
          runbook: docs/runbook.md#sectorwiremanyunreadable

      - alert: SectorwireArchiveBehind
        expr: time() - sectorwire_archive_caught_up_timestamp_seconds > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The archive is not taking in events."
          runbook: docs/runbook.md#sectorwirearchivebehind

      - alert: SectorwireRebuildFailing
        expr: sum(increase(sectorwire_rebuilds_total{result="failed"}[6h])) > 1.5
        labels: {severity: warning}
        annotations:
          summary: "Rebuilds are failing."
          runbook: docs/runbook.md#sectorwirerebuildfailing

      - alert: SectorwireRebuildOverdue
        expr: time() - sectorwire_rebuild_last_success_timestamp_seconds > 172800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No rebuild has finished for two days."
          runbook: docs/runbook.md#sectorwirerebuildoverdue

      - alert: SectorwireGateRefusing
        expr: sum(increase(sectorwire_rebuilds_total{result="refused"}[2d])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "The gate keeps refusing new models."
          runbook: docs/runbook.md#sectorwiregaterefusing

      - alert: SectorwireModelsDiffer
        expr: count(count by (version) (sectorwire_model_info)) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Workers tag with different models."
          runbook: docs/runbook.md#sectorwiremodelsdiffer

      - alert: SectorwirePageDownloadsFailing
        expr: >-
          sum(increase(sectorwire_page_downloads_total{result=~"http|timeout|connection|dns|tls|paused|empty"}[30m]))
          / clamp_min(sum(increase(sectorwire_page_downloads_total[30m])), 20) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Most downloads of article pages are failing."
          runbook: docs/runbook.md#sectorwirepagedownloadsfailing

      # The outage that makes a gap outlasts a week, so the count is compared with that of long ago.
      - alert: SectorwireArchiveGap
        expr: max(sectorwire_archive_missed_records - min_over_time(sectorwire_archive_missed_records[30d])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Events expired before the archive had read them."
          runbook: docs/runbook.md#sectorwirearchivegap

      - alert: SectorwireModelStale
        expr: max(sectorwire_model_stale) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A worker cannot use the live model."
          runbook: docs/runbook.md#sectorwiremodelstale

      - alert: SectorwireWatchTargetFailing
        expr: max(sectorwire_watch_targets_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A watch's target does not take its messages."
          runbook: docs/runbook.md#sectorwirewatchtargetfailing

      # The total falls when a watch is removed, which must not hide a later rise.
      - alert: SectorwireWatchMessagesDropped
        expr: max(sectorwire_watch_deliveries_dropped - min_over_time(sectorwire_watch_deliveries_dropped[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Messages for a watch's target were given up."
          runbook: docs/runbook.md#sectorwirewatchmessagesdropped

      - alert: SectorwireWatchTopicsStuck
        expr: max(sectorwire_watch_unpublished) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Matches are not reaching their watch's topic."
          runbook: docs/runbook.md#sectorwirewatchtopicsstuck

      - alert: SectorwireWatchesBehind
        expr: time() - sectorwire_watch_caught_up_timestamp_seconds > 600
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "New articles are not being tested against the watches."
          runbook: docs/runbook.md#sectorwirewatchesbehind

      - alert: SectorwireArchiveSkipping
        expr: max(sectorwire_archive_skipped_records - min_over_time(sectorwire_archive_skipped_records[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The archive has skipped records that it could not read."
          runbook: docs/runbook.md#sectorwirearchiveskipping
