apiVersion: 1
providers:
  - name: Hustings
    type: file
    options:
      path: /etc/grafana/dashboards
