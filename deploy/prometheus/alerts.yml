# docs/monitoring.md says what to do about each. Only HustingsDown depends on the job's name.
groups:
  - name: hustings
    rules:
      - alert: HustingsDown
        expr: up{job="hustings"} == 0 or absent(up{job="hustings"})
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Hustings cannot be scraped.

      - alert: HustingsStoreDown
        expr: hustings_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The store does not answer, or takes no results.

      # Trouble that comes and goes too quickly for the rule above.
      - alert: HustingsStoreErrors
        expr: increase(hustings_store_errors_total[15m]) > 5 unless min_over_time(hustings_store_up[15m]) == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Calls to the store keep failing.

      - alert: HustingsTournamentStalled
        expr: |
          sum without (activity) (hustings_tournament_activity{activity="playing"}) > 0
          unless sum without (by) (rate(hustings_moves_total[5m])) > 0
          unless sum without (result) (rate(hustings_matches_total[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.tournament }} should be playing, but makes no move."

      # A ladder with no one on it has no queue, and may wait for ever.
      - alert: HustingsTournamentWaiting
        expr: |
          sum without (activity) (hustings_tournament_activity{activity="waiting"}) > 0
          and hustings_matches_queued > 0
          unless sum without (result) (rate(hustings_matches_total[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.tournament }} has matches to play, but lacks the bots or the cores."

      - alert: HustingsTournamentFailed
        expr: hustings_tournaments_failed > 0
        labels: { severity: critical }
        annotations:
          summary: A tournament could not go on, and waits to be resumed.

      - alert: HustingsSubmissionsWaiting
        expr: hustings_submission_wait_seconds > 1800
        labels: { severity: warning }
        annotations:
          summary: A submission to {{ $labels.tournament }} has had no verdict for half an hour.

      # A long stall is one late heartbeat among thousands, so those are counted apart from the percentile.
      - alert: HustingsRefereeLagging
        expr: |
          histogram_quantile(0.99, rate(hustings_event_loop_lag_seconds_bucket[5m])) > 0.05
          or
          increase(hustings_event_loop_lag_seconds_count[5m])
            - ignoring (le) increase(hustings_event_loop_lag_seconds_bucket{le="0.25"}[5m]) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The referee is short of processor time.

      - alert: HustingsRefereeFailing
        expr: increase(hustings_referee_failures_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: The referee failed at a match, which is played again.

      # Absence is left out, since one withdrawal forfeits many matches at once.
      - record: tournament:hustings_faults:rate5m
        expr: sum without (kind) (rate(hustings_faults_total{kind!="absent"}[5m]))
      - record: tournament:hustings_bot_moves:rate5m
        expr: sum without (by) (rate(hustings_moves_total{by="bot"}[5m]))

      # Measured against the hour before, so that a bot which has always been careless does not keep it firing.
      - alert: HustingsFaultsRising
        expr: |
          tournament:hustings_faults:rate5m / tournament:hustings_bot_moves:rate5m > 0.02
          and tournament:hustings_faults:rate5m * 300 > 10
          unless tournament:hustings_faults:rate5m / tournament:hustings_bot_moves:rate5m
            <= 2 * sum_over_time(tournament:hustings_faults:rate5m[1h] offset 10m)
                 / sum_over_time(tournament:hustings_bot_moves:rate5m[1h] offset 10m)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Bots in {{ $labels.tournament }} make far more faults than they did.
