# For `promtool test rules`. Each series has a sample a minute; `A+BxN` is A and then N steps of B.
rule_files:
  - ../../deploy/prometheus/alerts.yml
evaluation_interval: 1m

tests:
  - name: a restart is no alert, but a server that stays away is
    interval: 1m
    input_series:
      - { series: 'up{job="hustings", instance="a"}', values: 1 0 0 1 1 0x10 }
    alert_rule_test:
      - { alertname: HustingsDown, eval_time: 2m }
      - alertname: HustingsDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: critical, job: hustings, instance: a }
            exp_annotations: { summary: Hustings cannot be scraped. }

  - name: a server that is not even among the targets is down
    interval: 1m
    input_series:
      - { series: 'up{job="another"}', values: 1x10 }
    alert_rule_test:
      - alertname: HustingsDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, job: hustings }
            exp_annotations: { summary: Hustings cannot be scraped. }

  - name: a store that is down raises one alert, and one that falters another
    interval: 1m
    input_series:
      - { series: 'hustings_store_up{instance="down"}', values: 1x4 0x5 1x10 }
      - { series: 'hustings_store_errors_total{instance="down"}', values: 0x4 30+30x5 180x10 }
      - { series: 'hustings_store_up{instance="faltering"}', values: 1x21 }
      - { series: 'hustings_store_errors_total{instance="faltering"}', values: 0+1x21 }
      - { series: 'hustings_store_up{instance="one slip"}', values: 1x21 }
      - { series: 'hustings_store_errors_total{instance="one slip"}', values: 0x4 1x16 }
    alert_rule_test:
      - alertname: HustingsStoreDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, instance: down }
            exp_annotations: { summary: "The store does not answer, or takes no results." }
      - { alertname: HustingsStoreDown, eval_time: 12m }
      - alertname: HustingsStoreErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning, instance: faltering }
            exp_annotations: { summary: Calls to the store keep failing. }

  - name: only a tournament that should be moving can stall
    interval: 1m
    input_series:
      - { series: 'hustings_tournament_activity{tournament="Stuck", activity="playing"}', values: 1x30 }
      - { series: 'hustings_moves_total{tournament="Stuck", by="bot"}', values: 0+60x5 300x14 360+60x9 }
      - { series: 'hustings_matches_total{tournament="Stuck", result="played"}', values: 0x30 }
      - { series: 'hustings_tournament_activity{tournament="Slow", activity="playing"}', values: 1x30 }
      - { series: 'hustings_moves_total{tournament="Slow", by="bot"}', values: 0+1x30 }
      - { series: 'hustings_tournament_activity{tournament="Forfeits", activity="playing"}', values: 1x30 }
      - { series: 'hustings_moves_total{tournament="Forfeits", by="bot"}', values: 0x30 }
      - { series: 'hustings_matches_total{tournament="Forfeits", result="forfeit"}', values: 0+1x30 }
      - { series: 'hustings_tournament_activity{tournament="Paused", activity="playing"}', values: 0x30 }
      - { series: 'hustings_tournament_activity{tournament="Paused", activity="paused"}', values: 1x30 }
      - { series: 'hustings_moves_total{tournament="Paused", by="bot"}', values: 9x30 }
    alert_rule_test:
      - { alertname: HustingsTournamentStalled, eval_time: 12m }
      - alertname: HustingsTournamentStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, tournament: Stuck }
            exp_annotations: { summary: "Stuck should be playing, but makes no move." }
      - { alertname: HustingsTournamentStalled, eval_time: 22m }

  - name: a long wait for bots is an alert, but an empty ladder is not
    interval: 1m
    input_series:
      - { series: 'hustings_tournament_activity{tournament="Cup", activity="waiting"}', values: 1x40 }
      - { series: 'hustings_matches_queued{tournament="Cup"}', values: 12x40 }
      - { series: 'hustings_tournament_activity{tournament="Ladder", activity="waiting"}', values: 1x40 }
      - { series: 'hustings_matches_queued{tournament="Ladder"}', values: 0x40 }
      - { series: 'hustings_tournament_activity{tournament="Fitful", activity="waiting"}', values: 1x40 }
      - { series: 'hustings_matches_queued{tournament="Fitful"}', values: 99-1x40 }
      - { series: 'hustings_matches_total{tournament="Fitful", result="played"}', values: 0+1x40 }
    alert_rule_test:
      - { alertname: HustingsTournamentWaiting, eval_time: 25m }
      - alertname: HustingsTournamentWaiting
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: warning, tournament: Cup }
            exp_annotations: { summary: "Cup has matches to play, but lacks the bots or the cores." }

  - name: a failed tournament is an alert until it is resumed, and a referee's failure for a while
    interval: 1m
    input_series:
      - { series: hustings_tournaments_failed, values: 0 0 1 1 0x30 }
      - { series: hustings_referee_failures_total, values: 0 0 3x30 }
    alert_rule_test:
      - alertname: HustingsTournamentFailed
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "A tournament could not go on, and waits to be resumed." }
      - { alertname: HustingsTournamentFailed, eval_time: 5m }
      - alertname: HustingsRefereeFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "The referee failed at a match, which is played again." }
      - { alertname: HustingsRefereeFailing, eval_time: 20m }

  - name: steady lag and repeated stalls are both lag, and a rare stall is not
    interval: 1m
    input_series:
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="slow", le="0.05"}', values: 0+900x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="slow", le="0.25"}', values: 0+1000x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="slow", le="+Inf"}', values: 0+1000x20 }
      - { series: 'hustings_event_loop_lag_seconds_count{instance="slow"}', values: 0+1000x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="stalls", le="0.05"}', values: 0+5000x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="stalls", le="0.25"}', values: 0+5000x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="stalls", le="+Inf"}', values: 0+5003x20 }
      - { series: 'hustings_event_loop_lag_seconds_count{instance="stalls"}', values: 0+5003x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="rare", le="0.05"}', values: 0+5000x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="rare", le="0.25"}', values: 0+5000x20 }
      - { series: 'hustings_event_loop_lag_seconds_bucket{instance="rare", le="+Inf"}', values: 0+5000x2 15001+5000x2 30002+5000x2 45003+5000x2 60004+5000x8 }
      - { series: 'hustings_event_loop_lag_seconds_count{instance="rare"}', values: 0+5000x2 15001+5000x2 30002+5000x2 45003+5000x2 60004+5000x8 }
    alert_rule_test:
      - { alertname: HustingsRefereeLagging, eval_time: 4m }
      - alertname: HustingsRefereeLagging
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning, instance: slow }
            exp_annotations: { summary: The referee is short of processor time. }
          - exp_labels: { severity: warning, instance: stalls }
            exp_annotations: { summary: The referee is short of processor time. }

  - name: faults that rise are an alert, but not those that are steady, few, rare or from absence
    interval: 1m
    input_series:
      - { series: 'hustings_moves_total{tournament="Rising", by="bot"}', values: 0+1000x90 }
      - { series: 'hustings_faults_total{tournament="Rising", kind="late"}', values: 0+5x60 400+100x29 }
      - { series: 'hustings_moves_total{tournament="Steady", by="bot"}', values: 0+1000x90 }
      - { series: 'hustings_faults_total{tournament="Steady", kind="illegal"}', values: 0+100x90 }
      - { series: 'hustings_moves_total{tournament="Few", by="bot"}', values: 0+10x90 }
      - { series: 'hustings_faults_total{tournament="Few", kind="late"}', values: 0x60 1+1x29 }
      - { series: 'hustings_moves_total{tournament="Rare", by="bot"}', values: 0+100000x90 }
      - { series: 'hustings_faults_total{tournament="Rare", kind="late"}', values: 0x60 100+100x29 }
      - { series: 'hustings_moves_total{tournament="Withdrawn", by="bot"}', values: 0+1000x90 }
      - { series: 'hustings_faults_total{tournament="Withdrawn", kind="absent"}', values: 0x60 100+100x29 }
    alert_rule_test:
      - { alertname: HustingsFaultsRising, eval_time: 59m }
      - alertname: HustingsFaultsRising
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: warning, tournament: Rising }
            exp_annotations: { summary: Bots in Rising make far more faults than they did. }

  - name: a tournament with no past is held to the plain limit, even if its bots crash before any move
    interval: 1m
    input_series:
      - { series: 'hustings_moves_total{tournament="New", by="bot"}', values: 0x20 }
      - { series: 'hustings_faults_total{tournament="New", kind="crashed"}', values: 0+20x20 }
    alert_rule_test:
      - alertname: HustingsFaultsRising
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: warning, tournament: New }
            exp_annotations: { summary: Bots in New make far more faults than they did. }

  - name: a queue of submissions may be long, but its oldest may not wait for half an hour
    interval: 1m
    input_series:
      - { series: 'hustings_submission_wait_seconds{tournament="Stuck"}', values: 0+60x40 }
      - { series: 'hustings_submission_wait_seconds{tournament="Busy"}', values: 600x40 }
    alert_rule_test:
      - { alertname: HustingsSubmissionsWaiting, eval_time: 29m }
      - alertname: HustingsSubmissionsWaiting
        eval_time: 32m
        exp_alerts:
          - exp_labels: { severity: warning, tournament: Stuck }
            exp_annotations: { summary: A submission to Stuck has had no verdict for half an hour. }
