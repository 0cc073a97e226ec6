apiVersion: 1
providers:
  - name: mpcbench
    type: file
    folder: mpcbench
    allowUiUpdates: false
    options:
      path: /etc/grafana/dashboards
