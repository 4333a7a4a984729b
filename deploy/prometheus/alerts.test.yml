# promtool test rules deploy/prometheus/alerts.test.yml
# Each alert is silent on healthy series, and fires on faulty ones.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: SectorwireDaemonDown, healthy
    interval: 1m
    input_series:
      - {series: 'up{job="sectorwire-tag", instance="a"}', values: 1 0 0 1x10}
    alert_rule_test:
      - {alertname: SectorwireDaemonDown, eval_time: 10m}
  - name: SectorwireDaemonDown, faulty
    interval: 1m
    input_series:
      - {series: 'up{job="sectorwire-tag", instance="a"}', values: 0x10}
    alert_rule_test:
      - alertname: SectorwireDaemonDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: sectorwire-tag, instance: a}
            exp_annotations:
              summary: "sectorwire-tag at a does not answer."
              runbook: docs/runbook.md#sectorwiredaemondown

  - name: SectorwireDaemonMissing, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_live{daemon="poll"}', values: 1x15}
      - {series: 'sectorwire_live{daemon="tag"}', values: 1x15}
      - {series: 'sectorwire_live{daemon="rebuild"}', values: 1x15}
      - {series: 'sectorwire_live{daemon="serve"}', values: 1x15}
    alert_rule_test:
      - {alertname: SectorwireDaemonMissing, eval_time: 15m}
  - name: SectorwireDaemonMissing, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_live{daemon="poll"}', values: 1x15}
      - {series: 'sectorwire_live{daemon="rebuild"}', values: 1x15}
      - {series: 'sectorwire_live{daemon="serve"}', values: 1x15}
    alert_rule_test:
      - alertname: SectorwireDaemonMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Not all of poll, tag, rebuild and serve are running."
              runbook: docs/runbook.md#sectorwiredaemonmissing

  - name: SectorwireDaemonStalled, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_live{daemon="tag", instance="a"}', values: 1x5}
    alert_rule_test:
      - {alertname: SectorwireDaemonStalled, eval_time: 5m}
  - name: SectorwireDaemonStalled, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_live{daemon="tag", instance="a"}', values: 0x5}
    alert_rule_test:
      - alertname: SectorwireDaemonStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, daemon: tag, instance: a}
            exp_annotations:
              summary: "The main loop of tag has stalled."
              runbook: docs/runbook.md#sectorwiredaemonstalled

  - name: SectorwireDaemonNotReady, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_ready{daemon="tag", instance="a"}', values: 0 0 1x15}
    alert_rule_test:
      - {alertname: SectorwireDaemonNotReady, eval_time: 15m}
  - name: SectorwireDaemonNotReady, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_ready{daemon="tag", instance="a"}', values: 0x15}
    alert_rule_test:
      - alertname: SectorwireDaemonNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, daemon: tag, instance: a}
            exp_annotations:
              summary: "tag is alive but cannot work."
              runbook: docs/runbook.md#sectorwiredaemonnotready

  - name: SectorwirePollingPaused, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_poll_paused', values: 0x10}
    alert_rule_test:
      - {alertname: SectorwirePollingPaused, eval_time: 10m}
  - name: SectorwirePollingPaused, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_poll_paused', values: 1x10}
    alert_rule_test:
      - alertname: SectorwirePollingPaused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Polling is paused for lack of room."
              runbook: docs/runbook.md#sectorwirepollingpaused

  - name: SectorwireFeedsFailing, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_feeds{health="ok"}', values: 90x70}
      - {series: 'sectorwire_feeds{health="failing"}', values: 10x70}
    alert_rule_test:
      - {alertname: SectorwireFeedsFailing, eval_time: 70m}
  - name: SectorwireFeedsFailing, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_feeds{health="ok"}', values: 60x70}
      - {series: 'sectorwire_feeds{health="failing"}', values: 20x70}
      - {series: 'sectorwire_feeds{health="gone"}', values: 20x70}
    alert_rule_test:
      - alertname: SectorwireFeedsFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Over a quarter of the feeds are failing."
              runbook: docs/runbook.md#sectorwirefeedsfailing

  - name: SectorwireNoEvents, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_events_total{status="tagged"}', values: 0+1x70}
    alert_rule_test:
      - {alertname: SectorwireNoEvents, eval_time: 70m}
  - name: SectorwireNoEvents, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_events_total{status="tagged"}', values: 500x70}
    alert_rule_test:
      - alertname: SectorwireNoEvents
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "No article has been tagged for hours."
              runbook: docs/runbook.md#sectorwirenoevents

  - name: SectorwireOutboxStuck, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_outbox_articles', values: 9 0 9 9 9 0 9 9 9 9 0 9 9 9 9 0 9 9 9 9 0 9 9 9 9 0}
    alert_rule_test:
      - {alertname: SectorwireOutboxStuck, eval_time: 25m}
  - name: SectorwireOutboxStuck, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_outbox_articles', values: 5+5x25}
    alert_rule_test:
      - alertname: SectorwireOutboxStuck
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Articles wait for Kafka in the poller's outbox."
              runbook: docs/runbook.md#sectorwireoutboxstuck

  - name: SectorwireWorkersBehind, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_consumer_lag_articles', values: 9000 4000 12x20}
    alert_rule_test:
      - {alertname: SectorwireWorkersBehind, eval_time: 20m}
  - name: SectorwireWorkersBehind, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_consumer_lag_articles', values: 2000+100x20}
    alert_rule_test:
      - alertname: SectorwireWorkersBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Over 1,000 articles wait for a worker."
              runbook: docs/runbook.md#sectorwireworkersbehind

  - name: SectorwireDeadLetters, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_dead_letters_total{cause="timeout"}', values: 3x10}
    alert_rule_test:
      - {alertname: SectorwireDeadLetters, eval_time: 10m}
  - name: SectorwireDeadLetters, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_dead_letters_total{cause="timeout"}', values: 0 0 1x10}
    alert_rule_test:
      - alertname: SectorwireDeadLetters
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, cause: timeout}
            exp_annotations:
              summary: "Articles became dead letters: timeout."
              runbook: docs/runbook.md#sectorwiredeadletters

  - name: SectorwireTaggerRestarting, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_tagger_restarts_total', values: 0 2x30}
    alert_rule_test:
      - {alertname: SectorwireTaggerRestarting, eval_time: 30m}
  - name: SectorwireTaggerRestarting, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_tagger_restarts_total', values: 0+1x30}
    alert_rule_test:
      - alertname: SectorwireTaggerRestarting
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The tagging process keeps hanging or crashing."
              runbook: docs/runbook.md#sectorwiretaggerrestarting

  - name: SectorwireManyUnreadable, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_events_total{status="tagged"}', values: 0+20x50}
      - {series: 'sectorwire_events_total{status="no_text"}', values: 0+1x50}
    alert_rule_test:
      - {alertname: SectorwireManyUnreadable, eval_time: 50m}
  - name: SectorwireManyUnreadable, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_events_total{status="tagged"}', values: 0+10x50}
      - {series: 'sectorwire_events_total{status="no_text"}', values: 0+10x50}
    alert_rule_test:
      - alertname: SectorwireManyUnreadable
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Over 30% of articles have no text or are in another language."
              runbook: docs/runbook.md#sectorwiremanyunreadable

  - name: SectorwireArchiveBehind, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_archive_caught_up_timestamp_seconds', values: 0+60x30}
    alert_rule_test:
      - {alertname: SectorwireArchiveBehind, eval_time: 30m}
  - name: SectorwireArchiveBehind, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_archive_caught_up_timestamp_seconds', values: 0x30}
    alert_rule_test:
      - alertname: SectorwireArchiveBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The archive is not taking in events."
              runbook: docs/runbook.md#sectorwirearchivebehind

  - name: SectorwireRebuildFailing, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuilds_total{result="failed"}', values: 0 1x30}
    alert_rule_test:
      - {alertname: SectorwireRebuildFailing, eval_time: 30m}
  - name: SectorwireRebuildFailing, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuilds_total{result="failed"}', values: 0x9 1x9 2x30}
    alert_rule_test:
      - alertname: SectorwireRebuildFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Rebuilds are failing."
              runbook: docs/runbook.md#sectorwirerebuildfailing

  - name: SectorwireRebuildOverdue, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuild_last_success_timestamp_seconds', values: -21600x20}
    alert_rule_test:
      - {alertname: SectorwireRebuildOverdue, eval_time: 20m}
  - name: SectorwireRebuildOverdue, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuild_last_success_timestamp_seconds', values: -200000x20}
    alert_rule_test:
      - alertname: SectorwireRebuildOverdue
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "No rebuild has finished for two days."
              runbook: docs/runbook.md#sectorwirerebuildoverdue

  - name: SectorwireGateRefusing, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuilds_total{result="refused"}', values: 0 1x30}
    alert_rule_test:
      - {alertname: SectorwireGateRefusing, eval_time: 30m}
  - name: SectorwireGateRefusing, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuilds_total{result="refused"}', values: 0 1 2 3x30}
    alert_rule_test:
      - alertname: SectorwireGateRefusing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The gate keeps refusing new models."
              runbook: docs/runbook.md#sectorwiregaterefusing

  - name: SectorwireModelsDiffer, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_model_info{version="x", instance="a"}', values: 1x20}
      - {series: 'sectorwire_model_info{version="x", instance="b"}', values: 1x20}
    alert_rule_test:
      - {alertname: SectorwireModelsDiffer, eval_time: 20m}
  - name: SectorwireModelsDiffer, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_model_info{version="x", instance="a"}', values: 1x20}
      - {series: 'sectorwire_model_info{version="y", instance="b"}', values: 1x20}
    alert_rule_test:
      - alertname: SectorwireModelsDiffer
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Workers tag with different models."
              runbook: docs/runbook.md#sectorwiremodelsdiffer

  - name: SectorwirePageDownloadsFailing, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_page_downloads_total{result="ok"}', values: 0+5x70}
      - {series: 'sectorwire_page_downloads_total{result="http"}', values: 0+1x70}
    alert_rule_test:
      - {alertname: SectorwirePageDownloadsFailing, eval_time: 70m}
  - name: SectorwirePageDownloadsFailing, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_page_downloads_total{result="ok"}', values: 0+1x70}
      - {series: 'sectorwire_page_downloads_total{result="http"}', values: 0+5x70}
    alert_rule_test:
      - alertname: SectorwirePageDownloadsFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Most downloads of article pages are failing."
              runbook: docs/runbook.md#sectorwirepagedownloadsfailing

  - name: SectorwireArchiveGap, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_archive_missed_records', values: 7x9 NaN 7x10}
    alert_rule_test:
      - {alertname: SectorwireArchiveGap, eval_time: 20m}
  - name: SectorwireArchiveGap, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_archive_missed_records', values: 0x3 _x10 7x6}
    alert_rule_test:
      - alertname: SectorwireArchiveGap
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Events expired before the archive had read them."
              runbook: docs/runbook.md#sectorwirearchivegap

  - name: SectorwireModelStale, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_model_stale', values: 0 1 1 0x10}
    alert_rule_test:
      - {alertname: SectorwireModelStale, eval_time: 10m}
  - name: SectorwireModelStale, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_model_stale', values: 1x10}
    alert_rule_test:
      - alertname: SectorwireModelStale
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "A worker cannot use the live model."
              runbook: docs/runbook.md#sectorwiremodelstale

  - name: SectorwireWatchTargetFailing, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_targets_failing', values: 0 1 1 0x20}
    alert_rule_test:
      - {alertname: SectorwireWatchTargetFailing, eval_time: 20m}
  - name: SectorwireWatchTargetFailing, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_targets_failing', values: 1x20}
    alert_rule_test:
      - alertname: SectorwireWatchTargetFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "A watch's target does not take its messages."
              runbook: docs/runbook.md#sectorwirewatchtargetfailing

  - name: SectorwireWatchMessagesDropped, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_deliveries_dropped', values: 3x20}
    alert_rule_test:
      - {alertname: SectorwireWatchMessagesDropped, eval_time: 20m}
  - name: SectorwireWatchMessagesDropped, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_deliveries_dropped', values: 9x5 3x5 4x10}
    alert_rule_test:
      - alertname: SectorwireWatchMessagesDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Messages for a watch's target were given up."
              runbook: docs/runbook.md#sectorwirewatchmessagesdropped

  - name: SectorwireWatchTopicsStuck, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_unpublished', values: 0 4 0x20}
    alert_rule_test:
      - {alertname: SectorwireWatchTopicsStuck, eval_time: 20m}
  - name: SectorwireWatchTopicsStuck, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_unpublished', values: 4x20}
    alert_rule_test:
      - alertname: SectorwireWatchTopicsStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Matches are not reaching their watch's topic."
              runbook: docs/runbook.md#sectorwirewatchtopicsstuck

  - name: SectorwireWatchesBehind, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_caught_up_timestamp_seconds', values: 0+60x30}
    alert_rule_test:
      - {alertname: SectorwireWatchesBehind, eval_time: 30m}
  - name: SectorwireWatchesBehind, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_watch_caught_up_timestamp_seconds', values: 0x30}
    alert_rule_test:
      - alertname: SectorwireWatchesBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "New articles are not being tested against the watches."
              runbook: docs/runbook.md#sectorwirewatchesbehind

  - name: SectorwireArchiveSkipping, healthy
    interval: 1m
    input_series:
      - {series: 'sectorwire_archive_skipped_records', values: NaN 2x20}
    alert_rule_test:
      - {alertname: SectorwireArchiveSkipping, eval_time: 20m}
  - name: SectorwireArchiveSkipping, faulty
    interval: 1m
    input_series:
      - {series: 'sectorwire_archive_skipped_records', values: 2x10 3x10}
    alert_rule_test:
      - alertname: SectorwireArchiveSkipping
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The archive has skipped records that it could not read."
              runbook: docs/runbook.md#sectorwirearchiveskipping
