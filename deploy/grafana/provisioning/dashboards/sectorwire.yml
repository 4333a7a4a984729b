apiVersion: 1
providers:
  - name: Sectorwire
    type: file
    options:
      path: /etc/grafana/dashboards
